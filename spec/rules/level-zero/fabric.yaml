# Devices as the vertices of a fabric, and links as its edges.
version: 1
calls:
  - call: zeFabricVertexGetExp
    params: {driver: driver, out: bool}
    rules:
      - use: live(driver, object.driver)
      - use: pointers(out)

  - call: zeDeviceGetFabricVertexExp
    params: {device: device, out: bool}
    rules:
      - use: live(device, object.device)
      - use: pointers(out)

  - call: zeFabricVertexGetSubVerticesExp
    params: &vertex {vertex: vertex, out: bool}
    rules: &of_vertex
      - use: live(vertex, object.vertex)
      - use: pointers(out)
  - {call: zeFabricVertexGetPropertiesExp, params: *vertex, rules: *of_vertex}
  - {call: zeFabricVertexGetDeviceExp, params: *vertex, rules: *of_vertex}

  - call: zeFabricEdgeGetExp
    params: {first: vertex, second: vertex, out: bool}
    rules:
      - use: live(first, object.vertex)
      - use: live(second, object.vertex)
      - use: pointers(out)

  - call: zeFabricEdgeGetVerticesExp
    params: &edge {edge: edge, out: bool}
    rules: &of_edge
      - use: live(edge, object.edge)
      - use: pointers(out)
  - {call: zeFabricEdgeGetPropertiesExp, params: *edge, rules: *of_edge}
