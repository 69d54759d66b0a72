# Sorts mail from login on, with no window. Run it once in PowerShell. To reverse it:
#   Unregister-ScheduledTask spamtrainer
$action = New-ScheduledTaskAction -Execute conhost.exe -Argument "--headless `"$((Get-Command spamtrainer).Source)`" watch"
$trigger = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME
$settings = New-ScheduledTaskSettingsSet -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries -ExecutionTimeLimit 0
Register-ScheduledTask -TaskName spamtrainer -Action $action -Trigger $trigger -Settings $settings
