<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.spamtrainer.spamtrainer</id>
  <name>spamtrainer</name>
  <summary>A personal spam filter that you train by marking mail</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Connects to your IMAP account or to Thunderbird, learns from the mail that you mark or move, and files
      new spam in Junk. It explains each decision, and shows what a cutoff would do before you choose it.
      Your mail stays on your computer and your server.
    </p>
  </description>
  <launchable type="desktop-id">org.spamtrainer.spamtrainer.desktop</launchable>
  <provides>
    <binary>spamtrainer</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
