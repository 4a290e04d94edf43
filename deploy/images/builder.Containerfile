# Builds Berth on any host, and leaves the context of the two images and the tarball. docs/images.md has the steps.
FROM docker.io/mambaorg/micromamba:2 AS micromamba

FROM docker.io/library/debian:12 AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates make
WORKDIR /berth
COPY . .
RUN make dist && tools/stage-images dist/context

FROM scratch
COPY --from=build /berth/dist/ /
