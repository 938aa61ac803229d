port: 6379
protocol: TCP
