FROM python:3.13-slim AS build
COPY . /source
RUN bash /source/.github/install.sh /usr/local/bin/python /opt/lemmata \
    && python -m compileall -q -j 0 /opt/lemmata/lib

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/lemmata /opt/lemmata
ENV PATH=/opt/lemmata/bin:$PATH
# No USER: a runner's workspace can belong to anyone. Pass --user to own what is written there.
WORKDIR /paper
ENTRYPOINT ["lemmata"]
CMD ["action"]
