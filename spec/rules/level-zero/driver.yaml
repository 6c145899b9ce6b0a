# The driver, its devices and its contexts.
version: 1
checks:
  - check: some_device
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - id: level-zero/init/no-device
        when: device_count == 0
        then: uninitialized
        says: finds no device that ZE_AFFINITY_MASK lets through
        basis: documented
        source: Intel's compute-runtime, driver.cpp

calls:
  - call: zeInit
    params: {flags: init_flags}
    fails: uninitialized
    source: *api
    rules:
      - use: enumeration(known(flags))
      - {id: level-zero/init/other-type, when: flags == init_flags.npu, then: uninitialized, basis: documented}
      - use: some_device

  - call: zeInitDrivers
    params: {out: bool, flags: init_flags}
    branches: [no_driver]
    fails: uninitialized
    source: *api
    rules:
      - use: pointers(out)
      - use: enumeration(size(flags) != 0)
      - id: level-zero/init/no-such-driver
        when: not has(flags, init_flags.gpu)
        then: uninitialized
        basis: documented
        source: Intel's compute-runtime, driver.cpp
      - use: some_device

  - call: zeDriverGet
    params: {out: bool}
    source: *api
    rules:
      - {id: level-zero/init/missing, when: not initialized, then: uninitialized, basis: documented}
      - use: pointers(out)

  - call: zeDriverGetApiVersion
    params: &driver {driver: driver, out: bool}
    rules: &of_driver
      - use: live(driver, object.driver)
      - use: pointers(out)
  - {call: zeDriverGetProperties, params: *driver, rules: *of_driver}
  - {call: zeDriverGetExtensionProperties, params: *driver, rules: *of_driver}
  - {call: zeDriverGetLastErrorDescription, params: *driver, rules: *of_driver}
  - {call: zeDriverGetIpcProperties, params: *driver, rules: *of_driver}
  - {call: zeDeviceGet, params: *driver, rules: *of_driver}

  - call: zeDriverGetExtensionFunctionAddress
    params: {driver: driver, out: bool, found: bool}
    rules:
      - use: live(driver, object.driver)
      - use: pointers(out)
      - id: level-zero/driver/no-such-function
        when: not found
        then: [invalid_argument, unsupported_feature]
        basis: documented
        source: Intel's compute-runtime, extension_function_address.cpp

  - call: zeDriverGetDefaultContext
    params: {driver: driver}
    source: *api
    rules:
      - use: live(driver, object.driver)
      - {id: level-zero/context/no-default, when: not has_default_context, then: unsupported_feature, basis: documented}

  - call: zeDeviceGetProperties
    params: &device {device: device, out: bool}
    rules: &of_device
      - use: live(device, object.device)
      - use: pointers(out)
  - {call: zeDeviceGetRootDevice, params: *device, rules: *of_device}
  - {call: zeDeviceGetSubDevices, params: *device, rules: *of_device}
  - {call: zeDeviceGetComputeProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetModuleProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetCommandQueueGroupProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetMemoryProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetMemoryAccessProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetCacheProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetImageProperties, params: *device, rules: *of_device}
  - {call: zeDeviceGetExternalMemoryProperties, params: *device, rules: *of_device}

  - call: zeDeviceGetP2PProperties
    params: &pair {device: device, peer: device, out: bool}
    rules: &of_pair
      - use: live(device, object.device)
      - use: live(peer, object.device)
      - use: pointers(out)
  - {call: zeDeviceCanAccessPeer, params: *pair, rules: *of_pair}

  - call: zeDeviceGetStatus
    params: {device: device}
    rules:
      - use: live(device, object.device)
      - use: working(device)

  - call: zeDeviceSynchronize
    params: {device: device}
    fails: device_lost
    rules:
      - use: since(14)
      - use: live(device, object.device)
      - use: working(device)

  - call: zeContextCreate
    params: {driver: driver, out: bool, flags: context_flags}
    fails: out_of_host_memory
    rules:
      - use: live(driver, object.driver)
      - use: pointers(out)
      - use: enumeration(known(flags))

  - call: zeContextCreateEx
    params: {driver: driver, out: bool, flags: context_flags, devices: device list}
    fails: out_of_host_memory
    rules:
      - use: live(driver, object.driver)
      - use: pointers(out)
      - use: enumeration(known(flags))

  # An array of handles that comes with a count.
  - {call: counted_list, part: true, params: {given: bool}, rules: [use: list_given(given)]}
  - {call: listed_device, part: true, params: {device: device}, rules: [use: "live(device, object.device)"]}

  - call: zeContextDestroy
    params: {context: context}
    rules:
      - use: destroyable(context, object.context)
      - id: level-zero/context/destroy-default
        when: is_default(context)
        then: undefined
        answer: invalid_argument
        says: destroys {context}, which is the default context and belongs to the driver
        basis: assumed
        source: The driver makes this context and shares it among its callers, so none of them owns it.

  - call: zeContextGetStatus
    params: {context: context, has_lost_device: bool}
    source: *api
    rules:
      - use: live(context, object.context)
      - {id: level-zero/context/lost, when: has_lost_device, then: device_lost, basis: documented}
