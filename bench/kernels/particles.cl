// One Euler step over an array of structures, with a floor to bounce on.
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float mass;
} Particle;

__kernel void particles(__global const Particle *in, __global Particle *out, float dt, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    Particle p = in[i];
    if (p.y < 0.1f && p.vy < 0.5f)
        p.vy *= -0.8f;
    float drag = 1.0f - dt / (1.0f + p.mass);
    p.vx *= drag;
    p.vy = p.vy * drag - 9.81f * dt;
    p.vz *= drag;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    out[i] = p;
}
