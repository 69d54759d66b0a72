// What Thunderbird 140 has and the published types lack.

declare namespace messenger.menus {
  interface OnClickData {
    selectedFolders?: messenger.folders.MailFolder[];
  }
}

declare namespace messenger.alarms {
  function create(alarm: { periodInMinutes: number }): void;
  const onAlarm: WebExtEvent<() => void>;
}

declare namespace messenger.mailTabs {
  function create(properties: { displayedFolderId: string }): Promise<{ tabId: number }>;
}
