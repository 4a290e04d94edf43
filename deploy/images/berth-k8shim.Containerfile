# The context is what tools/stage-images writes. docs/images.md has the steps.
FROM scratch
COPY berth-k8shim/ /
USER 65532:65532
EXPOSE 9081
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/berth-k8shim"]
LABEL org.opencontainers.image.title=berth-k8shim org.opencontainers.image.licenses=Apache-2.0
