# The last value that a call takes on the simulated driver, and the first that it does not.
version: 1
cases:
  - id: level-zero/limits/queue-index
    needs: findings
    steps:
      - queues = zeDeviceGetCommandQueueGroupProperties(dev, 16)[1][0].numQueues
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(index=queues)) -> invalid_argument
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(index=queues - 1))
  - id: level-zero/limits/group-size
    needs: findings
    steps:
      - k, most = [new_kernel("drygpu_iota"), zeDeviceGetComputeProperties(dev).maxTotalGroupSize]
      - zeKernelSetGroupSize(k, most + 1, 1, 1) -> invalid_group_size_dimension | invalid_argument
      - zeKernelSetGroupSize(k, most, 1, 1)
