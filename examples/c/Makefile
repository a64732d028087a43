# Links against the libraries in TensorFlow's Python wheel: `pip install tensorflow-cpu`, then `make run`
# for a config that is compiled in, or `make load MODEL=FOLDER` for one that `exec` compiles at start-up.

TFSESSION ?= tfsession
PYTHON ?= python3
TF := $(shell $(PYTHON) -c 'from importlib.util import find_spec; print(*find_spec("tensorflow").submodule_search_locations)')

CFLAGS = -std=c99 -Wall -Wextra -isystem $(TF)/include
# gold links these libraries in 2 s, where the default linker takes 14.
LDFLAGS = -fuse-ld=gold -L$(TF) -Wl,-rpath,$(TF)
LDLIBS = -l:libtensorflow_cc.so.2 -l:libtensorflow_framework.so.2

.PHONY: run load
run: session.out/main
	$<

load: session.out/load_model
	$(TFSESSION) exec --verbose -- $< $(MODEL)

session.out/load_model: load_model.c from_exec.h
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $< $(LDFLAGS) $(LDLIBS) -o $@

session.out/main: main.c session.out/demo_profile.h
	$(CC) $(CFLAGS) -Isession.out $< $(LDFLAGS) $(LDLIBS) -o $@

session.out/demo_profile.h: session.tfsession
	$(TFSESSION) build --format c
