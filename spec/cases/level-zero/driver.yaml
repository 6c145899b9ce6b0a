# Starting the API, and drivers. A case that needs `findings` shows an answer that the specification does not give.
version: 1
cases:
  - id: level-zero/init/comes-first
    bare: true
    steps:
      - zeDriverGet(0, drivers=null) -> uninitialized
      - zeInit(0)
      - assert zeDriverGet(0, drivers=null)[0] >= 1
  - id: level-zero/init/unknown-flags
    about: The loader repeats its first answer to every later call, so the next case is the control.
    bare: true
    steps:
      - zeInit(4) -> invalid_enumeration
  - id: level-zero/init/gpus-only
    bare: true
    steps:
      - zeInit(ZE_INIT_FLAG_GPU_ONLY)
      - assert zeDriverGet(8)[0] >= 1
  - id: level-zero/init/twice
    bare: true
    steps:
      - zeInit(0)
      - first = zeDriverGet(8)
      - zeInit(0)
      - assert zeDriverGet(8) == first
  - id: level-zero/init/other-type
    bare: true
    needs: findings
    steps:
      - zeInit(ZE_INIT_FLAG_VPU_ONLY) -> uninitialized
      - zeInit(ZE_INIT_FLAG_GPU_ONLY)
  - id: level-zero/init/drivers/arguments
    steps:
      - gpus = ze_init_driver_type_desc_t(flags=ZE_INIT_DRIVER_TYPE_FLAG_GPU)
      - zeInitDrivers(null, gpus) -> invalid_null_pointer
      - zeInitDrivers(8, null) -> invalid_null_pointer
      - zeInitDrivers(8, ze_init_driver_type_desc_t(flags=0)) -> invalid_enumeration
      - zeInitDrivers(8, gpus)
  - id: level-zero/init/drivers/same-handles
    steps:
      - gpus = ze_init_driver_type_desc_t(flags=ZE_INIT_DRIVER_TYPE_FLAG_GPU)
      - n, drivers = zeInitDrivers(8, gpus)
      - assert n == len(drivers) and drivers[0] == drv
      - assert zeInitDrivers(0, gpus, drivers=null)[0] == n
  - id: level-zero/init/drivers/by-type
    needs: findings
    steps:
      - zeInitDrivers(8, ze_init_driver_type_desc_t(flags=ZE_INIT_DRIVER_TYPE_FLAG_NPU)) -> uninitialized
      - assert zeInitDrivers(8, ze_init_driver_type_desc_t(flags=ZE_INIT_DRIVER_TYPE_FLAG_GPU))[0] == 1
  - id: level-zero/driver/version
    steps:
      - zeDriverGetApiVersion(null) -> invalid_null_handle
      - zeDriverGetApiVersion(drv, version=null) -> invalid_null_pointer
      - assert zeDriverGetApiVersion(drv) / 0x10000 == 1
  - id: level-zero/driver/properties
    steps:
      - zeDriverGetProperties(null) -> invalid_null_handle
      - zeDriverGetProperties(drv, properties=null) -> invalid_null_pointer
      - assert zeDriverGetProperties(drv).driverVersion != 0
  - id: level-zero/driver/extensions
    steps:
      - zeDriverGetExtensionProperties(null, 1) -> invalid_null_handle
      - zeDriverGetExtensionProperties(drv, null) -> invalid_null_pointer
      - n, found = zeDriverGetExtensionProperties(drv, 256)
      - assert n == len(found) and all(e.version >= 0x10000 for e in found)
  - id: level-zero/driver/no-such-function
    needs: findings
    steps:
      - zeDriverGetExtensionFunctionAddress(drv, "zeNothing") -> invalid_argument | unsupported_feature
      - zeDriverGetExtensionFunctionAddress(drv, null) -> invalid_null_pointer
  - id: level-zero/driver/last-error
    steps:
      - zeDriverGetLastErrorDescription(null) -> invalid_null_handle
      - zeDriverGetLastErrorDescription(drv, text=null) -> invalid_null_pointer
      - zeDriverGetLastErrorDescription(drv)
  - id: level-zero/driver/extension-function
    needs: findings
    steps:
      - zeDriverGetExtensionFunctionAddress(drv, "zeMemFreeExt")
