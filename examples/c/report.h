// What both programs print.

#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/c/c_api.h"

static void check(const TF_Status *status) {
    if (TF_GetCode(status) != TF_OK) {
        fprintf(stderr, "%s\n", TF_Message(status));
        exit(EXIT_FAILURE);
    }
}

static void list_devices(TF_Session *session, TF_Status *status) {
    TF_DeviceList *devices = TF_SessionListDevices(session, status);
    check(status);
    for (int index = 0; index < TF_DeviceListCount(devices); index++) {
        puts(TF_DeviceListName(devices, index, status));
    }
    TF_DeleteDeviceList(devices);
}
