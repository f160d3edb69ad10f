#include <jni.h>

#include "../job.h"

JNIEXPORT jlong JNICALL Java_Host_runJob(JNIEnv *env, jclass class, jint seed, jboolean stray)
{
	(void)env, (void)class;
	return run_job(seed, stray);
}
