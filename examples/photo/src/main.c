/* Brightens a test card a little more on each frame, and says how long the frames took. */
#include "image.h"
#include <stdio.h>
#include <time.h>

enum { WIDTH = 640, HEIGHT = 480, FRAMES = 6000 };

static void draw_test_card(struct image *image) {
  uint8_t *pixel = image->pixels;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) *pixel++ = (x ^ y) + x / 4;
}

int main(void) {
  struct image card = image_new(WIDTH, HEIGHT), edges = image_new(WIDTH, HEIGHT), frame = image_new(WIDTH, HEIGHT);
  draw_test_card(&frame);
  blur_rows(&card, &frame);
  find_edges(&edges, &card);
  blend(&card, &edges);

  clock_t start = clock();
  for (int n = 0; n < FRAMES; n++) {
    blend(&frame, &card);
    brighten(&frame, n * 64 / FRAMES);
  }
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

  uint32_t counts[256];
  histogram(&frame, counts);
  printf("mean level %.1f, checksum %08x\n", mean_level(counts), checksum(&frame));
  printf("%.1f microseconds a frame\n", seconds * 1e6 / FRAMES);
  image_free(&card);
  image_free(&edges);
  image_free(&frame);
}
