// A C++ host: Khronos' bindings, exceptions, threads, and objects that outlive main.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <future>
#include <iostream>
#include <numeric>

static cl::Context context(CL_DEVICE_TYPE_CPU);
static cl::Program program(context, "kernel void scale(global int *a, int k) { a[get_global_id(0)] *= k; }", true);

static bool job(int seed)
{
	std::vector<int> values(4096);
	std::iota(values.begin(), values.end(), 0);
	cl::CommandQueue queue(context);
	cl::Buffer buffer(context, values.begin(), values.end(), false);
	cl::KernelFunctor<cl::Buffer, int> scale(program, "scale");
	cl::Event done = scale(cl::EnqueueArgs(queue, values.size()), buffer, seed);

	// An exception must unwind within a callback, on whichever thread runs that.
	auto *called = new std::promise<void>;
	auto failure = called->get_future();
	done.setCallback(CL_COMPLETE, [](cl_event, cl_int, void *data) {
		std::unique_ptr<std::promise<void>> promise(static_cast<std::promise<void> *>(data));
		try {
			throw std::runtime_error("thrown in a callback");
		} catch (const std::exception &) {
			promise->set_value();
		}
	}, called);
	cl::copy(queue, buffer, values.begin(), values.end());
	failure.get();
	return std::accumulate(values.begin(), values.end(), 0L) == seed * (4095L * 4096 / 2);
}

static bool badSourceThrows()
{
	try {
		cl::Program(context, "kernel void f() { missing; }").build();
	} catch (const cl::BuildError &error) {
		return error.getBuildLog().at(0).second.find("missing") != std::string::npos;
	}
	return false;
}

int main()
{
	std::vector<std::future<bool>> jobs;
	for (int seed = 0; seed < 8; seed++)
		jobs.push_back(std::async(std::launch::async, job, seed));
	bool right = badSourceThrows();
	for (auto &result : jobs)
		right &= result.get();
	std::cout << (right ? "ok" : "wrong") << std::endl;
}
