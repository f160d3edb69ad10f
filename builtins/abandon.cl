// A trap costs a CPU only the launch.
void __heddle_abandon_launch(void) { __builtin_trap(); }
void __hip_end_thread(void) { __builtin_trap(); }
