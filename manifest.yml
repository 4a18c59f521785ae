# Create the Slack app from this file. docs/slack.md has the steps, and says what each scope is for.
display_information:
  name: NetBox
  description: Answers questions about NetBox. Read-only.
  background_color: "#00625a"
features:
  bot_user:
    display_name: netbox
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /netbox
      description: Ask NetBox
      usage_hint: "[private] question | watches | help | login | logout"
      should_escape: false
  shortcuts:
    - name: Look up in NetBox
      type: message
      callback_id: look_up
      description: Find what this message names in NetBox
  unfurl_domains:
    - netbox.example.com # replace with your NetBox's host name, so that links to it unfurl
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:write
      - groups:history
      - groups:read
      - im:history
      - users:read
      # The bot starts without these five.
      - mpim:history
      - mpim:read
      - links:read
      - links:write
      - files:read
      # - usergroups:read  # only with NETBOX_BOT_ALLOWED_GROUPS
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - link_shared
      - message.channels
      - message.groups
      - message.im
      - message.mpim
