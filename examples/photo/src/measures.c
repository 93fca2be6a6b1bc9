#include "image.h"

void histogram(const struct image *image, uint32_t counts[256]) {
  for (int level = 0; level < 256; level++) counts[level] = 0;
  for (size_t i = 0; i < image->size; i++) counts[image->pixels[i]]++;
}

float mean_level(const uint32_t counts[256]) {
  float weighted = 0, total = 0;
  for (int level = 0; level < 256; level++) {
    weighted += (float)level * counts[level];
    total += counts[level];
  }
  return weighted / total;
}

uint32_t checksum(const struct image *image) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < image->size; i++) hash = (hash ^ image->pixels[i]) * 16777619u;
  return hash;
}
