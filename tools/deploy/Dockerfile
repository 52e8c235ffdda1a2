# The server alone, for a Selenium Grid: the image holds no browser.
# From the repository's root: docker build -f tools/deploy/Dockerfile -t browserflow .
FROM golang:1.27-trixie AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /browserflow .

FROM debian:trixie-slim
# ffmpeg films sessions, and curl serves the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home browserflow \
    && install --directory --owner 10001 --mode 0700 /data
COPY --from=build /browserflow /usr/local/bin/browserflow
USER 10001
ENV BROWSERFLOW_HOST=0.0.0.0 BROWSERFLOW_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8000/health"]
ENTRYPOINT ["browserflow"]
CMD ["serve"]
