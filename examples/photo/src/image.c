#include "image.h"
#include <stdlib.h>

struct image image_new(size_t width, size_t height) {
  struct image image = {calloc(width, height), width, height, width * height};
  if (!image.pixels) abort();
  return image;
}

void image_free(struct image *image) { free(image->pixels); }

/* Beyond the border, the nearest pixel stands in. */
uint8_t image_at(const struct image *image, size_t x, size_t y) {
  if (x >= image->width) x = image->width - 1;
  if (y >= image->height) y = image->height - 1;
  return image->pixels[y * image->width + x];
}
