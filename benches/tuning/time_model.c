// A plain program that times a SavedModel with one input and one output. For each number of seconds
// on its standard input, it runs the model for that long and prints its runs per second. It shares
// no code with tfsession, so it can disagree with what `tune` reports.
//
// usage: time_model MODEL CONFIG.pb RUN.pb FEED FETCH DT_FLOAT|DT_INT32 LENGTH...

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tensorflow/c/c_api.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void check(const TF_Status *status) {
  if (TF_GetCode(status) != TF_OK) {
    fprintf(stderr, "%s\n", TF_Message(status));
    _exit(1);
  }
}

static TF_Buffer *read_file(const char *path) {
  static char bytes[1 << 16];
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    _exit(1);
  }
  return TF_NewBufferFromString(bytes, fread(bytes, 1, sizeof bytes, file));
}

int main(int count, char **arguments) {
  enum { MODEL = 1, CONFIG, RUN, FEED, FETCH, TYPE, LENGTHS, MOST_RANK = 8 };
  if (count < LENGTHS || count > LENGTHS + MOST_RANK) return 2;

  TF_Status *status = TF_NewStatus();
  TF_Graph *graph = TF_NewGraph();
  TF_SessionOptions *options = TF_NewSessionOptions();
  TF_Buffer *config = read_file(arguments[CONFIG]), *run = read_file(arguments[RUN]);
  TF_SetConfig(options, config->data, config->length, status);
  check(status);
  const char *tag = "serve";
  TF_Session *session =
      TF_LoadSessionFromSavedModel(options, NULL, arguments[MODEL], &tag, 1, graph, NULL, status);
  check(status);

  int64_t shape[MOST_RANK];
  size_t size = 1;
  int rank = count - LENGTHS, is_float = strcmp(arguments[TYPE], "DT_FLOAT") == 0;
  for (int axis = 0; axis < rank; axis++) size *= (size_t)(shape[axis] = atol(arguments[LENGTHS + axis]));
  TF_Tensor *input = TF_AllocateTensor(is_float ? TF_FLOAT : TF_INT32, shape, rank, size * 4);
  for (size_t place = 0; place < size; place++) {
    if (is_float) {
      ((float *)TF_TensorData(input))[place] = (float)rand() / (float)RAND_MAX;
    } else {
      ((int32_t *)TF_TensorData(input))[place] = rand() % 1000;
    }
  }

  TF_Output feed = {TF_GraphOperationByName(graph, arguments[FEED]), 0};
  TF_Output fetch = {TF_GraphOperationByName(graph, arguments[FETCH]), 0};
  for (double seconds; scanf("%lf", &seconds) == 1;) {
    double began = now(), steps = 0;
    do {
      TF_Tensor *output;
      TF_SessionRun(session, run->length ? run : NULL, &feed, &input, 1, &fetch, &output, 1, NULL, 0,
                    NULL, status);
      check(status);
      TF_DeleteTensor(output);
      steps++;
    } while (now() - began < seconds);
    printf("%f\n", steps / (now() - began));
    fflush(stdout);
  }
  _exit(0);
}
