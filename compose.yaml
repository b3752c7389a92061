# Live cameras, and a broker for their messages. docs/install.md has the steps.
name: footfall

services:
  footfall:
    build: .
    command: [watch, --config, /config/watch.toml, --out, /data, --listen, "0.0.0.0:9747"]
    env_file:
      - path: .env # the passwords that watch.toml names
        required: false
    environment:
      MQTT_PASSWORD: &password ${MQTT_PASSWORD:?put a line MQTT_PASSWORD=... in the file .env}
    ports:
      - 127.0.0.1:9747:9747 # the live page has no password
    volumes:
      - ./config:/config:ro
      - counts:/data
      - cache:/cache
    depends_on: [mosquitto]
    <<: &service
      init: true
      restart: unless-stopped
      read_only: true
      tmpfs: [/tmp]
      cap_drop: [ALL]
      security_opt: ["no-new-privileges:true"]
      logging:
        driver: local # which rotates its files
    stop_grace_period: 30s

  mosquitto:
    image: eclipse-mosquitto:2
    user: mosquitto
    command:
      - sh
      - -ec
      - |
        umask 077
        printf 'footfall:%s\n' "$$MQTT_PASSWORD" >/tmp/passwords
        mosquitto_passwd -U /tmp/passwords
        printf '%s\n' 'listener 1883' 'allow_anonymous false' 'password_file /tmp/passwords' \
          'persistence true' 'persistence_location /mosquitto/data/' >/tmp/mosquitto.conf
        exec mosquitto -c /tmp/mosquitto.conf
    environment:
      MQTT_PASSWORD: *password
    ports:
      - ${MQTT_BIND:-127.0.0.1}:1883:1883
    volumes:
      - broker:/mosquitto/data
    <<: *service

volumes:
  counts:
  cache:
  broker:
