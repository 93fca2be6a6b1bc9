#pragma once
#include <stddef.h>
#include <stdint.h>

/* An 8-bit grey image, row by row. */
struct image {
  uint8_t *pixels;
  size_t width, height, size;
};

struct image image_new(size_t width, size_t height);
void image_free(struct image *image);
uint8_t image_at(const struct image *image, size_t x, size_t y);

void brighten(struct image *image, uint8_t amount);
void blend(struct image *image, const struct image *other);
void blur_rows(struct image *out, const struct image *in);
void find_edges(struct image *out, const struct image *in);

void histogram(const struct image *image, uint32_t counts[256]);
float mean_level(const uint32_t counts[256]);
uint32_t checksum(const struct image *image);
