// Starts a session from a compiled profile, and lists its devices.

#include "demo_profile.h"
#include "report.h"

int main(void) {
    TF_Status *status = TF_NewStatus();
    TF_SessionOptions *options = TF_NewSessionOptions();
    TF_SetConfig(options, DEMO_CONFIG, DEMO_CONFIG_LEN, status);
    check(status);

    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = TF_NewSession(graph, options, status);
    check(status);

    list_devices(session, status);

    TF_DeleteSession(session, status);
    TF_DeleteGraph(graph);
    TF_DeleteSessionOptions(options);
    TF_DeleteStatus(status);
    return EXIT_SUCCESS;
}
