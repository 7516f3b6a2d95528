# holdfast and git on Debian. Build on this image to add what your subjects need.
FROM debian:12 AS build
COPY . /src
RUN /src/scripts/package

# For `docker build --target packages --output FOLDER .`, which makes the packages on any system.
FROM scratch AS packages
COPY --from=build /src/build/packages /

FROM debian:12-slim
COPY --from=build /src/build/packages/*.deb /tmp/
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/holdfast_*.deb ca-certificates git \
 && rm -rf /tmp/holdfast_*.deb /var/lib/apt/lists/*
WORKDIR /project
# No ENTRYPOINT: CI systems start a shell in the image.
CMD ["holdfast", "check"]
