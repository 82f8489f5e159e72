# Build from the project's root: docker build -f deploy/Dockerfile -t pds-stream .
FROM python:3.11-slim
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY pds_stream pds_stream
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --uid 10001 --create-home pds \
    && install -d -o pds -g pds /data

USER 10001
WORKDIR /home/pds
ENV HOME=/home/pds
# A replay fetches the language model and indexes the places, so a container needs no network.
RUN pds-stream replay haiyan --json > /dev/null

EXPOSE 8080 9464
ENTRYPOINT ["pds-stream"]
CMD ["run"]
