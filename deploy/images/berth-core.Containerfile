# The context is what tools/stage-images writes. docs/images.md has the steps.
FROM scratch
COPY berth-core/ /
USER 65532:65532
EXPOSE 9080 9090
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/berth-core"]
LABEL org.opencontainers.image.title=berth-core org.opencontainers.image.licenses=Apache-2.0
