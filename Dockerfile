# The image of `regate serve`. See docs/app.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=devel
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -buildvcs=false -trimpath -o /out/regate \
      -ldflags "-s -w -X github.com/regate-dev/regate/internal/version.release=$VERSION" ./cmd/regate \
    && mkdir /out/data

# This base has the certificates of authorities, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/regate /usr/local/bin/regate
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# The default database, sqlite:regate.db, lands here.
WORKDIR /data
VOLUME /data
ENV REGATE_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/regate"]
CMD ["serve"]
