# One server, a Grid and Redis: docker compose -f tools/deploy/compose.yaml up
# The token: docker compose -f tools/deploy/compose.yaml exec browserflow cat /data/token
name: browserflow

services:
  browserflow:
    build:
      context: ../..
      dockerfile: tools/deploy/Dockerfile
    environment:
      BROWSERFLOW_GRID_URL: http://grid:4444
      BROWSERFLOW_REDIS_URL: redis://redis:6379/0
      BROWSERFLOW_PUBLIC_BASE_URL: http://localhost:8000
    ports: ['127.0.0.1:8000:8000']
    networks: [browsers, storage]
    volumes: ['data:/data']
    depends_on:
      grid: { condition: service_healthy }
      redis: { condition: service_healthy }
    stop_grace_period: 45s
    restart: unless-stopped

  grid:
    image: selenium/standalone-chromium:4.48.0
    environment:
      SE_NODE_MAX_SESSIONS: '8'
      SE_NODE_OVERRIDE_MAX_SESSIONS: 'true'
      SE_NODE_ENABLE_MANAGED_DOWNLOADS: 'true'
      SE_START_VNC: 'false'
    shm_size: 2gb
    networks: [browsers]
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:4444/status']
      interval: 5s
      start_period: 30s
    restart: unless-stopped

  # It holds saved logins, so the browsers have no network in common with it.
  redis:
    image: redis:8
    command: [redis-server, --appendonly, 'yes', --appendfsync, always]
    networks: [storage]
    volumes: ['redis:/data']
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

networks:
  browsers:
  storage:
    internal: true

volumes:
  data:
  redis:
