float step_of(float a, float x, float y) { return a * x + y; }
