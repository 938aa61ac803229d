port: 6379
exports:
  address: {cacheHost: cache.internal}
