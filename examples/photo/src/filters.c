#include "image.h"
#include <stdlib.h>

static uint8_t saturate(int level) { return level > 255 ? 255 : level; }

void brighten(struct image *image, uint8_t amount) {
  for (size_t i = 0; i < image->size; i++)
    image->pixels[i] = saturate(image->pixels[i] + amount);
}

void blend(struct image *image, const struct image *other) {
  uint8_t *to = image->pixels;
  const uint8_t *from = other->pixels;
  for (size_t i = 0, size = image->size; i < size; i++)
    to[i] = (to[i] + from[i] + 1) / 2;
}

void blur_rows(struct image *out, const struct image *in) {
  size_t width = in->width, height = in->height;
  for (size_t y = 0; y < height; y++) {
    const uint8_t *from = in->pixels + y * width;
    uint8_t *to = out->pixels + y * width;
    for (size_t x = 1; x + 1 < width; x++)
      to[x] = (from[x - 1] + 2 * from[x] + from[x + 1]) / 4;
  }
}

void find_edges(struct image *out, const struct image *in) {
  size_t width = in->width, height = in->height;
  uint8_t *to = out->pixels;
  for (size_t y = 0; y < height; y++) {
    for (size_t x = 0; x < width; x++) {
      int here = image_at(in, x, y);
      int across = abs(image_at(in, x + 1, y) - here);
      int down = abs(image_at(in, x, y + 1) - here);
      *to++ = saturate(across + down);
    }
  }
}
