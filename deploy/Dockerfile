# From the repository's root: docker build -f deploy/Dockerfile -t nacre .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /nacre ./cmd/nacre

# Alpine has root certificates, and a shell for llm.api_key_command.
FROM alpine:3
RUN adduser -D -u 10001 -h /data nacre && chmod 700 /data
COPY --from=build /nacre /usr/local/bin/nacre
USER 10001
# On this address the gateway refuses to start until it has a token or a key.
ENV NACRE_ROOT=/data CODEX_HOME=/data/codex HOST=0.0.0.0 PORT=8000
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["nacre", "gateway"]
CMD ["serve"]
