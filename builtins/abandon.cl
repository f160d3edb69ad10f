// A trap costs a CPU only the launch.
void __heddle_abandon_launch(void) { __builtin_trap(); }
