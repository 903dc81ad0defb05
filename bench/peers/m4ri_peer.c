// Times M4RI on one thread, and writes its result to a file for the caller to check.
//
//   m4ri_peer product      ROUND_COUNT RESULT_FILE LEFT_FILE RIGHT_FILE
//   m4ri_peer echelon|rank ROUND_COUNT RESULT_FILE MATRIX_FILE
//
// A file holds native 64-bit words: the row count, the column count, and then the rows. The program
// prints the median seconds and the rank, separated by a tab. The rank is 0 for a product.
#include <m4ri/m4ri.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void check_io(bool succeeded, const char* path) {
  if (!succeeded) {
    fprintf(stderr, "m4ri_peer: cannot read or write the matrix file %s\n", path);
    exit(1);
  }
}

static mzd_t* read_matrix(const char* path) {
  FILE* file = fopen(path, "rb");
  int64_t dimensions[2];
  check_io(file && fread(dimensions, sizeof dimensions, 1, file) == 1, path);
  mzd_t* matrix = mzd_init(dimensions[0], dimensions[1]);
  for (int row = 0; row < matrix->nrows; row++) {
    check_io(fread(mzd_row(matrix, row), sizeof(word) * matrix->width, 1, file) == 1, path);
  }
  fclose(file);
  return matrix;
}

static void write_matrix(const mzd_t* matrix, const char* path) {
  FILE* file = fopen(path, "wb");
  int64_t dimensions[2] = {matrix->nrows, matrix->ncols};
  check_io(file && fwrite(dimensions, sizeof dimensions, 1, file) == 1, path);
  for (int row = 0; row < matrix->nrows; row++) {
    check_io(fwrite(mzd_row(matrix, row), sizeof(word) * matrix->width, 1, file) == 1, path);
  }
  check_io(fclose(file) == 0, path);
}

static double read_clock_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static int compare_doubles(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
  bool is_product = argc == 6 && strcmp(argv[1], "product") == 0;
  bool is_reduced = argc == 5 && strcmp(argv[1], "echelon") == 0;
  bool is_rank = argc == 5 && strcmp(argv[1], "rank") == 0;
  if (!(is_product || is_reduced || is_rank) || atoi(argv[2]) <= 0) {
    fprintf(stderr, "Usage: m4ri_peer product|echelon|rank ROUND_COUNT RESULT_FILE FILE...\n");
    return 2;
  }
  int round_count = atoi(argv[2]);
  mzd_t* left = read_matrix(argv[4]);
  mzd_t* right = is_product ? read_matrix(argv[5]) : NULL;
  int rank = 0;
  double seconds[round_count];
  for (int round = 0; round < round_count; round++) {
    // Elimination works in place. The copy that it needs is not timed.
    mzd_t* result = is_product ? NULL : mzd_copy(NULL, left);
    double start = read_clock_seconds();
    if (is_product) {
      result = mzd_mul(NULL, left, right, 0);
    } else {
      rank = mzd_echelonize(result, is_reduced);
    }
    seconds[round] = read_clock_seconds() - start;
    if (round == round_count - 1) {
      write_matrix(result, argv[3]);
    }
    mzd_free(result);
  }
  qsort(seconds, round_count, sizeof *seconds, compare_doubles);
  printf("%.9f\t%d\n", seconds[round_count / 2], rank);
}
