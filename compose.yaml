# Team mode on one machine. docs/operating.md says how to write .env, which also takes any SKILLHUB_* setting.
name: skillhub

x-skillhub: &skillhub
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://skillhub@postgres/skillhub
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env, with letters and digits only}@redis/0
    # A proxy on this machine arrives from Docker's gateway. Nothing else can reach the port.
    FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  volumes:
    - data:/data # The secret key is made here, and so both have the same.
  depends_on: &stores
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  restart: unless-stopped
  stop_grace_period: 90s # Running answers and calls finish first.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *skillhub
    depends_on:
      <<: *stores
      worker: { condition: service_started } # So it stops last: answers that are finishing may need it.
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *skillhub
    command: [worker]
    healthcheck: { disable: true } # The image's check asks a web process.

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: skillhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the database is first set up, a server already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, skillhub]
      interval: 5s
      start_period: 1m
    shm_size: 256mb
    restart: unless-stopped

  redis:
    image: redis:7.2-alpine
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  postgres:
