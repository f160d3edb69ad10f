// A trap would cost the process its GPU, so the launch runs on and fails at its end.
void __heddle_abandon_launch(void) {}
