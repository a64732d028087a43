// Starts a session from a compiled profile, and lists its devices.

#include <stdio.h>
#include <stdlib.h>

#include "demo_profile.h"
#include "tensorflow/c/c_api.h"

static void check(const TF_Status *status) {
    if (TF_GetCode(status) != TF_OK) {
        fprintf(stderr, "%s\n", TF_Message(status));
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    TF_Status *status = TF_NewStatus();
    TF_SessionOptions *options = TF_NewSessionOptions();
    TF_SetConfig(options, DEMO_CONFIG, DEMO_CONFIG_LEN, status);
    check(status);

    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = TF_NewSession(graph, options, status);
    check(status);

    TF_DeviceList *devices = TF_SessionListDevices(session, status);
    check(status);
    for (int index = 0; index < TF_DeviceListCount(devices); index++) {
        puts(TF_DeviceListName(devices, index, status));
    }

    TF_DeleteDeviceList(devices);
    TF_DeleteSession(session, status);
    TF_DeleteGraph(graph);
    TF_DeleteSessionOptions(options);
    TF_DeleteStatus(status);
    return EXIT_SUCCESS;
}
