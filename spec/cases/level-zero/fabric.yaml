# The vertices and edges of the fabric.
version: 1
cases:
  - id: level-zero/fabric/vertex
    steps:
      - zeFabricVertexGetExp(null, 1) -> invalid_null_handle
      - zeFabricVertexGetExp(drv, null) -> invalid_null_pointer
      - zeDeviceGetFabricVertexExp(null) -> invalid_null_handle
      - zeDeviceGetFabricVertexExp(dev, vertex=null) -> invalid_null_pointer
      - v = zeDeviceGetFabricVertexExp(dev)
      - n, all = zeFabricVertexGetExp(drv, 200)
      - assert n == zeDeviceGet(drv, 200)[0] and all[0] == v
      - zeFabricVertexGetDeviceExp(null) -> invalid_null_handle
      - zeFabricVertexGetDeviceExp(v, device=null) -> invalid_null_pointer
      - assert zeFabricVertexGetDeviceExp(v) == dev
      - zeFabricVertexGetPropertiesExp(null) -> invalid_null_handle
      - zeFabricVertexGetPropertiesExp(v, properties=null) -> invalid_null_pointer
      - assert zeFabricVertexGetPropertiesExp(v).uuid.id == zeDeviceGetProperties(dev).uuid.id
      - zeFabricVertexGetSubVerticesExp(null, 1) -> invalid_null_handle
      - zeFabricVertexGetSubVerticesExp(v, null) -> invalid_null_pointer
      - assert zeFabricVertexGetSubVerticesExp(v, 200)[0] == zeDeviceGetSubDevices(dev, 200)[0]
      - zeFabricEdgeGetExp(null, v, 1) -> invalid_null_handle
      - zeFabricEdgeGetExp(v, null, 1) -> invalid_null_handle
      - zeFabricEdgeGetExp(v, v, null) -> invalid_null_pointer
      - assert zeFabricEdgeGetExp(v, v, 1)[0] == 0
  - id: level-zero/fabric/edge-between-sub-devices
    needs: sub_devices(0) >= 2
    steps:
      - n, parts = zeFabricVertexGetSubVerticesExp(zeDeviceGetFabricVertexExp(dev), 2)
      - assert zeFabricVertexGetPropertiesExp(parts[0]).type == ZE_FABRIC_VERTEX_EXP_TYPE_SUBDEVICE
      - assert zeFabricEdgeGetExp(parts[0], zeDeviceGetFabricVertexExp(dev), 1)[0] == 0
      - e = zeFabricEdgeGetExp(parts[0], parts[1], 1)[1][0]
      - assert zeFabricEdgeGetExp(parts[1], parts[0], 1)[1][0] == e
      - zeFabricEdgeGetVerticesExp(null) -> invalid_null_handle
      - zeFabricEdgeGetVerticesExp(e, second=null) -> invalid_null_pointer
      - assert zeFabricEdgeGetVerticesExp(e) == parts
      - zeFabricEdgeGetPropertiesExp(null) -> invalid_null_handle
      - zeFabricEdgeGetPropertiesExp(e, properties=null) -> invalid_null_pointer
      - assert zeFabricEdgeGetPropertiesExp(e).duplexity == ZE_FABRIC_EDGE_EXP_DUPLEXITY_FULL_DUPLEX
  - id: level-zero/fabric/no-edge-without-a-link
    needs: devices >= 2 and not access(0, 1)
    steps:
      - assert zeFabricEdgeGetExp(zeDeviceGetFabricVertexExp(dev), zeDeviceGetFabricVertexExp(device(1)), 1)[0] == 0
