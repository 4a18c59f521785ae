services:
  bot:
    build: .
    env_file: .env
    environment:
      REDIS_URL: redis://redis:6379/0
    depends_on:
      redis:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 60s # a turn in hand may take 45 s to finish
    read_only: true
    tmpfs: [/tmp]
    volumes: [state:/var/lib/netbox-bot]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  redis:
    image: redis:7-alpine
    command: [redis-server, --appendonly, "yes"] # questions in the queue survive a restart
    restart: unless-stopped
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  redis:
  state:
