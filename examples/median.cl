// A median filter over a square window. Each work-group copies its TILE x TILE tile of the image,
// with a halo of RADIUS pixels, to local memory, so that overlapping windows share the image reads.

#ifndef TILE
#define TILE 16
#endif
#ifndef RADIUS
#define RADIUS 1
#endif

#define TILE_WITH_HALO (TILE + 2 * RADIUS)
#define WINDOW (2 * RADIUS + 1)

constant sampler_t clamp_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void median(read_only image2d_t in, write_only image2d_t out) {
  local uchar4 tile[TILE_WITH_HALO][TILE_WITH_HALO];
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  int2 local_id = (int2)(get_local_id(0), get_local_id(1));
  int2 halo_origin = pixel - local_id - RADIUS;

  for (int y = local_id.y; y < TILE_WITH_HALO; y += TILE)
    for (int x = local_id.x; x < TILE_WITH_HALO; x += TILE)
      tile[y][x] =
          convert_uchar4_rte(255 * read_imagef(in, clamp_sampler, halo_origin + (int2)(x, y)));
  barrier(CLK_LOCAL_MEM_FENCE);

  // The range is rounded up to whole tiles. The extra work-items may return only after the barrier.
  if (any(pixel >= get_image_dim(out))) return;

  // The median is the largest value with at most half of the window below it. Find it by a binary
  // search, from the most significant bit down.
  int4 result = 0;
  for (int bit = 128; bit > 0; bit /= 2) {
    int4 candidate = result | bit, count_below = 0;
    // A true vector comparison is -1, so subtracting it counts.
    for (int y = 0; y < WINDOW; y++)
      for (int x = 0; x < WINDOW; x++)
        count_below -= convert_int4(tile[local_id.y + y][local_id.x + x]) < candidate;
    result = select(result, candidate, count_below <= WINDOW * WINDOW / 2);
  }
  write_imagef(out, pixel, convert_float4(result) / 255);
}
