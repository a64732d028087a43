// Loads a SavedModel with the config that `exec` compiled, and lists the session's devices.

#include "from_exec.h"
#include "report.h"

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("name a SavedModel's folder\n", stderr);
        return EXIT_FAILURE;
    }
    TF_Status *status = TF_NewStatus();
    TF_SessionOptions *options = TF_NewSessionOptions();
    set_config_from_exec(options, status);
    check(status);

    const char *tag = "serve";
    TF_Session *session = TF_LoadSessionFromSavedModel(options, NULL, arguments[1], &tag, 1,
                                                       TF_NewGraph(), NULL, status);
    check(status);
    list_devices(session, status);
    return EXIT_SUCCESS;
}
