# A gateway and its PostgreSQL. See docs/teams.md.
name: nacre

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      NACRE_GATEWAY_DATABASE_URL: postgres://nacre@postgres/nacre
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    ports:
      # Only this machine can reach it. Put a proxy that has TLS in front.
      - 127.0.0.1:8000:8000
    volumes:
      - gateway:/data
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8000/healthz"]
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s # open chats get 25
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: nacre
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nacre]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  gateway:
  postgres:
