# Build from the project's root: docker build -f deploy/Dockerfile -t pds-stream .
# The full image has the compiler that gensim needs.
FROM python:3.14 AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY deploy/gensim deploy/gensim
COPY pds_stream pds_stream
RUN python -m venv /opt/pds && /opt/pds/bin/pip install --constraint constraints.txt .

FROM python:3.14-slim
COPY --from=build /opt/pds /opt/pds
ENV PATH=/opt/pds/bin:$PATH
RUN useradd --uid 10001 --create-home pds && install -d -o pds -g pds /data

USER 10001
WORKDIR /home/pds
ENV HOME=/home/pds
# A replay fetches the language model and indexes the places, so a container needs no network.
RUN pds-stream replay haiyan --json > /dev/null

EXPOSE 8080 9464
ENTRYPOINT ["pds-stream"]
CMD ["run"]
