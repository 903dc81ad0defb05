// All-pairs gravity with G = 1. A work-group loads the bodies into local memory one tile at a time,
// so it reads each body from global memory only once.

typedef struct {
  float4 position;  // w is the mass
  float4 velocity;  // w is unused
} Body;

typedef struct {
  uint count;
  float dt;
  float softening;  // keeps close encounters finite
} World;

// Returns the acceleration of this work-item's body in xyz, and its potential in w. tile has one
// element per work-item. Work-items past the last body must call this too, to reach the barriers.
float4 compute_field(World world, global const Body* bodies, local float4* tile) {
  uint i = get_global_id(0), local_id = get_local_id(0), local_size = get_local_size(0);
  float3 position = bodies[min(i, world.count - 1)].position.xyz;
  float4 sum = 0;
  for (uint tile_start = 0; tile_start < world.count; tile_start += local_size) {
    uint tile_length = min(local_size, world.count - tile_start);
    if (local_id < tile_length) tile[local_id] = bodies[tile_start + local_id].position;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < tile_length; j++) {
      float3 offset = tile[j].xyz - position;
      float inverse_distance =
          tile_start + j == i ? 0 : rsqrt(dot(offset, offset) + world.softening * world.softening);
      sum += tile[j].w * inverse_distance *
             (float4)(inverse_distance * inverse_distance * offset, -1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return sum;
}

// Moves each body for half a time step.
kernel void drift(World world, global Body* bodies) {
  global Body* body = bodies + get_global_id(0);
  body->position += (float4)(world.dt / 2 * body->velocity.xyz, 0);
}

// Accelerates each body for a full time step.
kernel void kick(World world, global Body* bodies, local float4* tile) {
  float3 acceleration = compute_field(world, bodies, tile).xyz;
  size_t i = get_global_id(0);
  if (i < world.count) bodies[i].velocity += (float4)(world.dt * acceleration, 0);
}

// Writes each body's kinetic energy plus half of the potential energy of its pairs to out.
kernel void energies(World world, global const Body* bodies, local float4* tile, global float* out) {
  float potential = compute_field(world, bodies, tile).w;
  size_t i = get_global_id(0);
  if (i < world.count) {
    float3 v = bodies[i].velocity.xyz;
    out[i] = bodies[i].position.w * (dot(v, v) + potential) / 2;
  }
}
