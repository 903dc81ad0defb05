// Bounds checks for image accesses, prepended to a kernel that runs under Oclgrind.
//
// Oclgrind wraps a coordinate past the end of a row into the next row, and does not check reads.
// These macros replace read_image* and write_image*, and redirect an access outside the image to
// the invalid address CLEAT_NO_PIXEL, which Oclgrind reports. The redirection is in a macro so that
// the report has the user's line number. The arguments are separated by a function call, since a
// macro would split them at a comma inside braces.
//
// In each macro, `suffix` is the f, i or ui of the built-in function's name, `kind` is the image
// type without its _t, and `lanes` is the number of lanes of a coordinate.
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define CLEAT_OVERLOAD static __attribute__((overloadable))

// The nearest coordinate inside an image. A fourth lane has no meaning, so it stays as it is.
#define CLEAT_CLAMP_image2d(image, coord) clamp(coord, (int2)0, get_image_dim(image) - 1)
#define CLEAT_CLAMP_image3d(image, coord)                                                       \
  (int4)(clamp(coord, (int4)0, max(get_image_dim(image) - 1, (int4)0)).xyz, coord.w)
#define CLEAT_CLAMP_image2d_array(image, coord)                                                 \
  (int4)(CLEAT_CLAMP_image2d(image, coord.xy),                                                  \
         clamp(coord.z, 0, (int)get_image_array_size(image) - 1), coord.w)

// A sampler defines the value at any coordinates, so a sampled read is always inside.
#define CLEAT_DEFINE_SAMPLED_READ(suffix, kind, coord_type)                                     \
  CLEAT_OVERLOAD cleat_##kind##suffix cleat_read_pixel_##suffix(                                \
      read_only kind##_t image, sampler_t sampler, coord_type coord) {                          \
    return (cleat_##kind##suffix){read_image##suffix(image, sampler, coord), 1};                \
  }

// Defines a struct that describes an access, and the functions that return it for reads and writes.
#define CLEAT_DEFINE_ACCESS(suffix, type, kind, lanes)                                          \
  typedef struct { type value; int is_inside; int##lanes coord; } cleat_##kind##suffix;         \
  CLEAT_OVERLOAD cleat_##kind##suffix cleat_prepare_write_##suffix(                             \
      write_only kind##_t image, int##lanes coord, type value) {                                \
    int##lanes clamped = CLEAT_CLAMP_##kind(image, coord);                                      \
    return (cleat_##kind##suffix){value, all(clamped == coord), coord};                         \
  }                                                                                             \
  CLEAT_OVERLOAD cleat_##kind##suffix cleat_read_pixel_##suffix(read_only kind##_t image,       \
                                                                int##lanes coord) {             \
    int##lanes clamped = CLEAT_CLAMP_##kind(image, coord);                                      \
    return (cleat_##kind##suffix){read_image##suffix(image, clamped), all(clamped == coord)};   \
  }                                                                                             \
  CLEAT_DEFINE_SAMPLED_READ(suffix, kind, int##lanes)                                           \
  CLEAT_DEFINE_SAMPLED_READ(suffix, kind, float##lanes)

#define CLEAT_DEFINE_ACCESSES(kind, lanes)                                                      \
  CLEAT_DEFINE_ACCESS(f, float4, kind, lanes)                                                   \
  CLEAT_DEFINE_ACCESS(i, int4, kind, lanes)                                                     \
  CLEAT_DEFINE_ACCESS(ui, uint4, kind, lanes)

CLEAT_DEFINE_ACCESSES(image2d, 2)
CLEAT_DEFINE_ACCESSES(image3d, 4)
CLEAT_DEFINE_ACCESSES(image2d_array, 4)

// Binds `pixel` to cleat_pixel, and evaluates one of two expressions that may refer to it.
#define CLEAT_CHECK_PIXEL(pixel, if_inside, if_outside)                                         \
  ({                                                                                            \
    __auto_type cleat_pixel = pixel;                                                            \
    cleat_pixel.is_inside ? if_inside : if_outside;                                             \
  })

// The parentheses around the function's name keep the macro of that name from expanding.
#define CLEAT_WRITE_IMAGE(suffix, image, ...)                                                   \
  CLEAT_CHECK_PIXEL(cleat_prepare_write_##suffix(image, __VA_ARGS__),                           \
                    (write_image##suffix)(image, cleat_pixel.coord, cleat_pixel.value),         \
                    (void)(*(global int*)CLEAT_NO_PIXEL = 0))
#define write_imagef(...) CLEAT_WRITE_IMAGE(f, __VA_ARGS__)
#define write_imagei(...) CLEAT_WRITE_IMAGE(i, __VA_ARGS__)
#define write_imageui(...) CLEAT_WRITE_IMAGE(ui, __VA_ARGS__)

#define CLEAT_READ_IMAGE(suffix, type, ...)                                                     \
  CLEAT_CHECK_PIXEL(cleat_read_pixel_##suffix(__VA_ARGS__), cleat_pixel.value,                  \
                    *(global type*)CLEAT_NO_PIXEL)
#define read_imagef(...) CLEAT_READ_IMAGE(f, float4, __VA_ARGS__)
#define read_imagei(...) CLEAT_READ_IMAGE(i, int4, __VA_ARGS__)
#define read_imageui(...) CLEAT_READ_IMAGE(ui, uint4, __VA_ARGS__)
