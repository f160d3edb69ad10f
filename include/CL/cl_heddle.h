/* Heddle's own extensions, which docs/extensions.md specifies.
 *
 * The loader exports none of the functions. Get each from
 * clGetExtensionFunctionAddressForPlatform, as the type NAME_fn. */
#ifndef HEDDLE_CL_HEDDLE_H
#define HEDDLE_CL_HEDDLE_H

#include <CL/cl.h>
#include <CL/cl_ext.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_heddle_pointer_info 1

/* The other queries and kinds are those of cl_intel_unified_shared_memory. */
#define CL_MEM_TYPE_SVM_HEDDLE 0x14844100
#define CL_MEM_ALLOC_USER_DATA_HEDDLE 0x14844101

typedef cl_int(CL_API_CALL *clGetPointerInfoHEDDLE_fn)(cl_context context, const void *ptr, cl_uint param_name,
                                                       size_t param_value_size, void *param_value,
                                                       size_t *param_value_size_ret);
typedef cl_int(CL_API_CALL *clSetPointerUserDataHEDDLE_fn)(cl_context context, const void *ptr, void *user_data);

#define cl_heddle_signals 1

#define CL_COMMAND_WRITE_SIGNAL_HEDDLE 0x14844110
#define CL_COMMAND_WAIT_SIGNAL_HEDDLE 0x14844111

typedef cl_int(CL_API_CALL *clEnqueueWriteSignalHEDDLE_fn)(cl_command_queue command_queue, cl_mem buffer, size_t offset,
                                                           cl_uint value, cl_uint num_events_in_wait_list,
                                                           const cl_event *event_wait_list, cl_event *event);
typedef clEnqueueWriteSignalHEDDLE_fn clEnqueueWaitSignalHEDDLE_fn;

#define cl_heddle_residency 1

#define CL_COMMAND_MAKE_RESIDENT_HEDDLE 0x14844112

typedef cl_int(CL_API_CALL *clEnqueueMakeResidentHEDDLE_fn)(cl_command_queue command_queue, cl_uint num_mem_objects,
                                                            const cl_mem *mem_objects, cl_bool blocking,
                                                            cl_uint num_events_in_wait_list,
                                                            const cl_event *event_wait_list, cl_event *event);

#define cl_heddle_real_time_queues 1

/* These have the names and values of AMD's runtime, whose headers may have defined them. */
#ifndef CL_QUEUE_REAL_TIME_COMPUTE_UNITS_AMD
#define CL_QUEUE_REAL_TIME_COMPUTE_UNITS_AMD 0x404F
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD 0x404D
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD 0x404E
#endif
#ifndef CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD 0x403A
#endif

#define cl_heddle_counters 1

#define CL_QUEUE_COUNTERS_HEDDLE 0x14844120
#define CL_COMMAND_WRITE_GROUP_TRACE_HEDDLE 0x14844121

/* Queries of clGetEventProfilingInfo: an array of cl_group_span_heddle, and then a cl_ulong each. */
#define CL_PROFILING_GROUP_TRACE_HEDDLE 0x14844122
#define CL_PROFILING_CYCLES_HEDDLE 0x14844130
#define CL_PROFILING_INSTRUCTIONS_HEDDLE 0x14844131
#define CL_PROFILING_CACHE_MISSES_HEDDLE 0x14844132
#define CL_PROFILING_BRANCH_MISSES_HEDDLE 0x14844133
#define CL_PROFILING_PAGE_FAULTS_HEDDLE 0x14844134
#define CL_PROFILING_THREAD_TIME_HEDDLE 0x14844135
#define CL_PROFILING_REGISTERS_HEDDLE 0x14844136
#define CL_PROFILING_OCCUPANCY_HEDDLE 0x14844137

/* Work-groups that one thread ran in a row. */
typedef struct cl_group_span_heddle {
	cl_ulong first_group, num_groups;
	cl_long thread;
	cl_ulong start, end; /* on the clock of CL_PROFILING_COMMAND_START */
} cl_group_span_heddle;

typedef cl_int(CL_API_CALL *clEnqueueWriteGroupTraceHEDDLE_fn)(cl_command_queue command_queue, cl_event launch,
                                                               cl_mem buffer, cl_uint num_events_in_wait_list,
                                                               const cl_event *event_wait_list, cl_event *event);

#ifdef __cplusplus
}
#endif

#endif
