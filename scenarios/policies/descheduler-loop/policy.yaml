apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: default
    pluginConfig:
      - name: DefaultEvictor
        args: { nodeFit: true }
      - name: LowNodeUtilization
        args:
          thresholds: { memory: 20 }
          targetThresholds: { memory: 50 }
    plugins:
      balance:
        enabled: [LowNodeUtilization]
