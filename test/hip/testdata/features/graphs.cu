// flags: --default-stream per-thread
// Capture and explicit graphs, with every type of node. The default stream is the thread's, so it can be captured.
#include <string.h>

#include "check.h"

__global__ void append(long *log, int digit) { *log = *log * 10 + digit; }
__global__ void add(long *sum, const long *a, const long *b) { *sum = *a + *b; }

long *log_;

long run(cudaGraphExec_t exec) {
    memset(log_, 0, 3 * sizeof(long));
    CALL(cudaGraphLaunch(exec, 0));
    CALL(cudaStreamSynchronize(0));
    return *log_;
}

cudaGraph_t diamond(int digit) {
    cudaStream_t side;
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    long *scratch;
    CALL(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CALL(cudaEventCreate(&fork));
    CALL(cudaEventCreate(&join));
    CALL(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    CALL(cudaMallocAsync(&scratch, 16, 0));
    CALL(cudaMemsetAsync(scratch, 0, 16));
    CALL(cudaEventRecord(fork));
    CALL(cudaStreamWaitEvent(side, fork));
    append<<<1, 1, 0, side>>>(scratch, digit);
    append<<<1, 1>>>(scratch + 1, 20);
    CALL(cudaEventRecord(join, side));
    CALL(cudaStreamWaitEvent(0, join));
    add<<<1, 1>>>(scratch, scratch, scratch + 1);
    CALL(cudaMemcpyAsync(log_, scratch, 8, cudaMemcpyDeviceToHost));
    CALL(cudaFreeAsync(scratch, 0));
    CALL(cudaStreamEndCapture(0, &graph));
    return graph;
}

void captured() {
    cudaGraph_t graph = diamond(1), other = diamond(2);
    cudaGraphExec_t exec;
    size_t nodes, edges;
    CALL(cudaGraphGetNodes(graph, nullptr, &nodes));
    CALL(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
    CHECK(nodes == 7 && edges == 7);
    CALL(cudaGraphInstantiate(&exec, graph));
    CALL(cudaGraphDestroy(graph));
    for (int i = 0; i < 70; i++) CHECK(run(exec) == 21); // Later launches are recorded.
    cudaGraphExecUpdateResultInfo info;
    CALL(cudaGraphExecUpdate(exec, other, &info));
    CHECK(run(exec) == 22);
    CALL(cudaGraphExecDestroy(exec));

    void *memory;
    CALL(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    CHECK(cudaMalloc(&memory, 4) == cudaErrorStreamCaptureUnsupported);
    CHECK(cudaStreamEndCapture(0, &graph) == cudaErrorStreamCaptureInvalidated && !graph);
    CHECK(!strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation"));
}

void built() {
    cudaGraph_t graph, child, clone;
    cudaGraphNode_t last, middle, first, inner, record, empty;
    cudaGraphExec_t exec;
    cudaEvent_t event;
    int digit = 4, destroyed = 0;
    void *args[] = {&log_, &digit};
    cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, args};
    cudaHostNodeParams host = {[](void *) { *log_ = *log_ * 10 + 1; }};
    CALL(cudaEventCreate(&event));
    CALL(cudaGraphCreate(&graph, 0));
    CALL(cudaGraphCreate(&child, 0));
    // The nodes are made in the reverse of their order.
    CALL(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &kernel));
    digit = 2;
    CALL(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &kernel));
    CALL(cudaGraphAddChildGraphNode(&middle, graph, nullptr, 0, child));
    CALL(cudaGraphAddHostNode(&first, graph, nullptr, 0, &host));
    CALL(cudaGraphAddEmptyNode(&empty, graph, &middle, 1));
    CALL(cudaGraphAddEventRecordNode(&record, graph, &last, 1, event));
    cudaGraphNode_t from[] = {first, empty}, to[] = {middle, last};
    CALL(cudaGraphAddDependencies(graph, from, to, 2));
    cudaUserObject_t object;
    CALL(cudaUserObjectCreate(&object, &destroyed, [](void *count) { ++*(int *)count; }, 1, cudaUserObjectNoDestructorSync));
    CALL(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));

    CALL(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 5; i++) CHECK(run(exec) == 124);
    CALL(cudaEventQuery(event));
    digit = 9;
    CALL(cudaGraphExecKernelNodeSetParams(exec, last, &kernel));
    CHECK(run(exec) == 129);
    CALL(cudaGraphNodeSetEnabled(exec, last, 0));
    CHECK(run(exec) == 12);
    CALL(cudaGraphKernelNodeGetParams(last, &kernel));
    CHECK(kernel.func == (void *)append && *(int *)kernel.kernelParams[1] == 4);

    cudaGraphExec_t cyclic;
    cudaGraphExecUpdateResultInfo info;
    CALL(cudaGraphClone(&clone, graph));
    CALL(cudaGraphAddDependencies(graph, &record, &first, 1));
    CHECK(cudaGraphInstantiate(&cyclic, graph) == cudaErrorInvalidValue);
    CHECK(cudaGraphExecUpdate(exec, graph, &info) == cudaErrorGraphExecUpdateFailure && info.result == cudaGraphExecUpdateErrorTopologyChanged);
    CALL(cudaGraphDebugDotPrint(clone, "/dev/null", cudaGraphDebugDotFlagsVerbose));
    CALL(cudaGraphDestroy(graph));
    CALL(cudaGraphDestroy(clone));
    CHECK(destroyed == 0);
    CALL(cudaGraphExecDestroy(exec));
    CHECK(destroyed == 1);
}

int main() {
    CALL(cudaMallocHost(&log_, 3 * sizeof(long)));
    captured();
    built();
}
