### All that the bridge itself says in a room. zh.ftl has the same messages, with the same variables.

## Lengths of time

days = { $count ->
        [one] 1 day
       *[other] { $count } days
    }
hours = { $count }h
minutes = { $count }m
seconds = { $count }s
just-now = just now
ago = { $time } ago

## !help

help-help = !help: this list
help-stop = !stop: stop the running turn
help-status = !status: what needs you, and what the agent is doing
help-steer = !steer <words>: add words to the running turn
help-peers = !peers: list the workers
help-stop-one = !stop <name>: stop a task, worker, job, goal or schedule that !status names
help-stop-all = !stop all: stop all that the rooms have begun, from a private room
help-away = !away: bring what asks or finishes at your desk here, as threads
help-away-off = !away off: leave it at the desk again
help-diff = !diff [task]: show what has changed
help-merge = !merge [task]: add a task's changes to the branch, and end it
help-drop = !drop [task]: end a task, and keep its work as a branch
help-task = !task <request>: do that in a thread, on a branch of its own
help-retry = !retry: go on after a failure or a stop, or with a paused goal
help-plan = !plan [request | off]: have the agent plan first
help-goal = !goal [objective | pause | resume | clear]: have it work in rounds until that is reached
help-schedules = For something regular, ask in words, such as: every weekday at 9, check the build
help-cron = This DSH has no schedules. For something regular, have cron run dsh-parley ask or post
help-permission = !permission [preset]: show or set what it may do
help-of-dsh = !<name>: any other command or skill of DSH's
help-new = !new: start a fresh conversation
help-use = !use <workspace or path>: move to another workspace
help-sessions = !sessions: list the workspace's conversations
help-resume = !resume <number>: continue one of them
help-share = !resume share: go back to the room's earlier conversation, and share it with all who are here
help-compact = !compact: shorten the conversation's history
help-name = !name [name]: show or set the name by which peers and scripts reach it
help-model = !model [name]: show or set the model
hello = Hello! Write to me here, and I will answer. Send !help to see the commands. To work with other people, invite me to their room.

## Why a command does not run

did-you-mean = Did you mean this? { $help }
no-command = That is no command or skill. Send !help for the list.
owners-only = Only an owner can use that command.
approvers-only = Only an owner or an approver can use that command. You can stop a turn that you asked for.
no-longer-owner = That command was not run, since its sender is no longer an owner.
stop-all-elsewhere = That works only for an owner, in a room where every other member is one. Nothing was stopped.
resume-elsewhere = Conversations are listed and resumed only in a room where every other member is an owner.
stale-command = That command came while the bridge was away, and was ignored.
edited-command = An edit does not count as a command or an answer. Send it as a new message.
command-queued = That will be done once the agent has finished with the messages before it.
# The cause is a status code.
command-failed = That did not work: { $cause ->
        [no-workspace] no workspace is set
        [workspace-not-found] the workspace does not exist
        [session-inspection-failed] DSH could not read the workspace's conversations
        [conversation-not-created] DSH did not create the conversation; check the preset and the permissions
        [tool-registration-failed] DSH did not accept the Matrix tools
        [host-unsupported] this DSH release lacks a service that the plugin needs
        [disk-full] the disk is full
       *[other] { $cause }. Run dsh-parley doctor
    }.

## !stop and !steer

no-turn = No turn is running.
stopped = Stopped.
not-stopped = DSH did not stop the turn.
stopped-one = Stopped { $name }.
goal-paused = Stopped { $name }. Send !retry to go on with it.
not-stopped-one = DSH did not stop { $name }.
asked-to-stop = Asked { $name } to stop what it does for this room.
no-such-work = No worker of that name is working for this room, so nothing was stopped. !status lists what is, and !stop alone stops the agent.
stopped-all = Stopped all that the rooms had begun. Jobs, goals and schedules: { $pieces }. Turns: { $turns }. Messages dropped: { $dropped }.
not-all-stopped = Some of it could not be stopped; see DSH.
dropped = An owner has stopped everything. The messages that waited here get no answer.
steered = The agent reads that at its next step.
not-steered = DSH did not take that.

## !name, !compact and !model

called = This conversation is called { $name }.
no-names = Crosstalk is off, so conversations have no names.
name-invalid = A name needs a letter or a digit, and cannot look like a ref.
name-taken = Another conversation has that name.
name-not-stored = The name could not be stored. Run dsh-parley doctor.
nothing-to-compact = There is nothing to compact yet.
model-is = The model is { $model }.
default-model = The model is DSH's default.
several-models = Several providers have that model.
no-such-model = No model has that name.
choose-model = Send !model and one of these:
model-chosen = This conversation now uses { $model }.
model-not-chosen = DSH did not switch to that model. Its terminal shows why.

## !new, !use, !sessions and !resume

fresh = Started a fresh conversation.
name-a-workspace = Send !use and a workspace's name.
no-such-workspace = No workspace has that name.
several-workspaces = Several workspaces have that name. Give its path.
no-such-folder = There is no such folder.
folder-too-wide = That folder cannot be a workspace: it is or holds your home folder or DSH's, or lies inside DSH's.
folder-elsewhere = No workspace has that path. A new one can be added only in a room where every other member is an owner.
task-stays = A task stays in its own copy. Send !use outside its thread.
already-in = Already working in { $workspace }.
now-in-fresh = Now working in { $workspace }, in a fresh conversation.
now-in-last = Now working in { $workspace }, back in the last conversation there.
untitled = Untitled
this-rooms = this room's
waits-for-you = waits for you
is-running = running
older-in-dsh = { $count } older ones are in DSH.
how-to-resume = Send !resume and a number to continue one here.
nothing-to-resume = This workspace has no conversation to resume.
list-first = Send !sessions, and then !resume and a number from that list.
not-resumable = That conversation can no longer be resumed here. Send !sessions again.
continuing = Continuing “{ $title }”.
no-earlier = There is no earlier conversation here.
earlier-is-private = The earlier conversation is a private one, so it cannot be shared here.
earlier-is-gone = The earlier conversation was archived or deleted.
shared = Back in the earlier conversation. Everyone who is here now can ask about all of it.

## !status and !peers

status-no-conversation = This room has no conversation yet. Write to one in its workspace in DSH.
status-idle = The agent is idle.
status-waiting = The agent is waiting for an approval or an answer.
status-thinking = The agent is thinking.
status-tool = The agent is running the tool { $tool }.
status-step = { $step }.
status-began = The turn began { $time } ago.
status-seconds = { $count } s
status-queue = Messages that wait for it: { $count }.
status-work = Working for it:
status-workspace = Workspace: { $title } ({ $path })
status-conversation = Conversation: { $title }
status-model = Model: { $model }
needs-nothing = Nothing needs you.
needs-one = Needs you: { $what }
needs-many = { $count } things need you:
needs-dsh = a decision that is only in DSH
needs-mending = messages cannot be delivered
needs-retry = a turn did not finish (!retry)
needs-goal-retry = the goal has halted (!retry)
a-decision = a decision
desk-waits = { $title }, at the desk (!away)
desk-runs = { $title } (desk): { $step }
count-working = { $count } at work
status-mode = Mode: { $mode }
mode-plan = planning
mode-away = away
status-todo = To do ({ $done }/{ $all } done): { $next }
status-context = Context: { $percent }% full
status-tokens = Tokens today: { $here }
status-all-tokens = Tokens today: { $here } here, { $all } in all
earlier-peers = Not listed: { $count } idle ones that rooms have left. !sessions has them.
status-elsewhere = Elsewhere:
and-more = and { $count } more
at-work = Working
step-for = { $step }, { $time }
a-while = a while
is-working = { $name } is working
count-waiting = { $count } waiting
workers = This room's workers:
no-workers = This room has no workers.
other-peers = Other peers:
peer-working = { $name }: working
peer-idle = { $name }: idle
peer-waiting = { $name }: waits for a person
peer-folder = , in { $folder }
peer-title = , “{ $title }”
peer-room = , serving { $room }

## Progress

step-thinking = Thinking
step-waiting = Waiting for an approval or an answer
step-tool = Using the tool { $what }
step-running = Running { $what }
step-reading = Reading { $what }
step-editing = Editing { $what }
step-searching = Searching for { $what }
step-fetching = Fetching { $what }
step-delegating = Delegating { $what }
step-asking = Asking { $what }
todos = To do, { $done } of { $all } done:
worker-reported = A worker has reported progress.
finished = Finished.
finished-in = Finished in { $time }.
unfinished = Did not finish.

## What became of a request

turn-failed = { $cause ->
        [balance] The model's account has no balance left. Top it up.
        [too-long] The conversation is too long for the model. An owner can send !compact or !new.
        [service] The model's service is failing. Give it a while.
        [rate] The model's service is limiting requests. Give it a while.
        [network] DSH cannot reach the model's service. Check its network.
        [key] The model's service did not accept DSH's key. Correct it in DSH's settings.
       *[other] The agent's turn failed. DSH shows why.
    }
turn-interrupted = DSH was restarted before the agent had finished.
turn-stopped = Stopped before the agent had finished.
how-to-retry = Send !retry to go on.
ask-again = Ask again to go on.
compacted = DSH has shortened the conversation to fit the model. The agent now has only a summary of its earlier part.
turn-unknown = DSH cannot say how the agent's turn ended. Look at the conversation in DSH, or ask again.
no-text = The agent ended its turn without an answer. Ask it again.
answer-is-above = The agent has finished. Its answer is above.
cut-off = (Cut off at the model's length limit. Ask it to go on.)
whole-answer = The whole answer
message-removed = That message was removed from the queue in DSH, and gets no answer.
message-refused = DSH would not take that message. Its terminal shows why; then send it again.
message-waits = { $cause ->
        [no-conversation] This room has no conversation yet. Write to one in its workspace in DSH, or as an owner send !new.
        [no-workspace] This room has no workspace. Choose one on the Parley card in DSH, or as an owner send !use and its name.
        [workspace-not-found] This room's workspace no longer exists. Choose another on the Parley card in DSH, or as an owner send !use and its name.
        [conversation-not-created] DSH did not create a conversation for this room. Check its preset and permissions in the Parley settings.
        [permissions] DSH did not apply this room's permissions. Check them in the Parley settings.
       *[other] The conversation cannot take messages now. The Parley card in DSH shows why.
    } Your message waits.
missed = { $count ->
        [1] DSH was away for too long after this request, so it was not run. Send it again if you still want it.
       *[other] DSH was away for too long after the { $count } requests up to this one, so they were not run. Send again what you still want.
    }
answered-before = Some requests here have answers that this DSH has no record of, as after a restore from a backup. They are not run again, and the agent does not remember them.
answer-in-dsh = The agent's answer is not posted, because this room may no longer hear that conversation. It is in DSH.
answer-in-private = The agent's answer is not posted, because this room may no longer hear that conversation. It is in an owner's direct chat.
from-room = From an earlier conversation of { $room }:

## Files

file-not-posted = The file { $name } was not posted: { $why }.
file-outside = it is outside the workspace
file-missing = it does not exist
file-irregular = it is not a regular file
file-over-limit = it is larger than 10 MiB
file-unreadable = it cannot be read
file-no-image = it is not a PNG, JPEG, GIF or WebP image
file-not-approved = it needs an approval, and had none
file-too-large = it is larger than the homeserver allows
file-refused = the homeserver refused the upload (HTTP { $status })
file-failing = its upload kept failing
file-copy-unreadable = the copy that was kept of it cannot be read
too-many-files = One turn can post { $count } files. The rest are in the workspace.

## Why a message is not taken

too-many-chats = The agent has 10,000 chats, which is its limit, so it cannot answer in a new thread. Write in the room or in an older thread.
too-many-turns = A guest can ask 20 times an hour here. Until the hour is over, your messages get no answer.
missed-some = The agent could not fetch some earlier messages of this room from the homeserver. If one of yours gets no answer, send it again.
unsigned = The agent has not read this, because it came from a session that you have not verified. Verify this session from another of yours or with your recovery key, and send it again.
identity-reset = The agent has not read this, because your identity was reset. If that was you, press Accept identity on the Parley card in DSH, and send it again.
unproven = That does not count: it must come from a session that you have verified, under the identity that the bridge knows.
as-guest = Your message came from a session that the bridge cannot trust, so it counts as a guest's, and your answer would not count. Approve in DSH for now. Verify this session in your Matrix client, or accept your new identity on the Parley card in DSH.
unconfirmed = You count as a guest here, because this room is new and not encrypted. Confirm it in your encrypted chat with the agent, or on the Parley card in DSH.
unreadable = The agent could not read this message. { $cause ->
        [unverified] Your client keeps its keys from sessions that are not verified. Verify the agent's session, or have its owner enter the recovery key on the Parley card in DSH. Then send it again.
        [withheld] Your client refuses to give the agent its key. Unblock the agent's session, and send it again.
        [damaged] It was damaged on the way. Send it again.
        [wrong-sender] Its key belongs to another user, whose session is not cross-signed. A bridge must cross-sign its session to be heard.
        [not-encrypted] It was not encrypted, and this room is. Send it from a client that encrypts.
       *[no-key] Its key has not reached the agent. Send it again. If that fails too, send /discardsession in Element first.
    }
not-transcribed = That voice note was not transcribed: { $why }. Please write it.
voice-too-long = it is longer than 10 minutes or larger than 10 MiB
voice-too-many = a guest's are limited to 20 an hour
voice-download = it could not be downloaded
voice-key = DSH could not read the transcription service's key
voice-unreachable = the transcription service could not be reached
voice-certificate = the transcription service's TLS certificate is not trusted
voice-no-transcript = the transcription service answered with no transcript
voice-timeout = that took more than a minute
voice-silent = no words were heard in it
voice-status = the transcription service { $meaning ->
        [key] rejected its key
        [payment] asks for payment
        [address] has no such address or model
        [size] takes no note of that size
        [format] does not take that audio format
        [rate] is limiting requests
        [refusal] refused the request
       *[other] failed
    } (HTTP { $status })

## Why a chat has another conversation

conversation-archived = The conversation was archived, so a new one starts here.
conversation-deleted = The conversation was deleted, so a new one starts here.
workspace-changed = The workspace has changed, so the conversation has too.
not-private = This room is no longer private, so a fresh conversation starts here. The earlier one stays in DSH.
not-main = This is no longer the main room, so it has a conversation of its own again.
late-guest = The conversation holds messages that a member who came later cannot read, so a fresh one starts here.
how-to-share = An owner can send !resume share to go back to it and share it with everyone here.

## Approvals and questions

review-plan = Approve this plan:
approve-call = Approve { $tool }:
approve-tool = Approve the tool { $tool }?
approve-preset = Approve the permissions { $preset }?
preset-warning = In this conversation the agent could then change any file and run any command, with no sandbox and no approval.
for-worker = Asked for by the worker { $worker }.
for-script = Asked for by a script.
still-waits = This has waited an hour for your decision.
poll-approve = Approve
poll-reject = Reject
poll-always = Approve this tool for the rest of the turn
poll-keep-planning = Keep planning
agent-asks = The agent asks:
for-guest = Asked for by the guest { $user } ({ $label }). It expires in ten minutes.
reason = Reason:
several-numbers = (Several numbers may be given.)
all-in-file = This is too long for one message. All of it is in the file { $name } above.
more-in-file = ({ $count } more characters are in the file.)
answer-by-reply = To answer, reply to this message with { $answer }.
answer-by-code = To answer, send { $code } and then { $answer }.
number-or-words = a number, or your own words
line-for-each = one line for each question: a number, or your own words
approve-by-reply = React ✅ or ❌, or reply yes or no. A reason may follow no.
approve-by-code = To answer, send "{ $code } yes" or "{ $code } no". A reason may follow no.
approve-always = "always" in place of yes allows this tool for the rest of the turn.
unknown-arguments = Its arguments are not known here.
request-not-posted = Not all of it could be posted here.
only-in-dsh = It can be answered only in DSH.
waits-in-dsh = This waits for an approval or an answer that cannot be shown here. It is in DSH.
asked-in-private = This waits for an owner, who has been asked in private.
no-approvals = That needs an approval, because a guest asked for it. This conversation's approval policy is never, so it was refused. An owner can ask for it.
waits-for-answer = Your message waits until this has its answer. { $how }
names-no-request = That did not count, since it names no open request. { $how }
request-closed = That request is no longer open.
needs-code = In an encrypted room an answer must be a message that starts with the request's code.
not-yours = Only an owner or an approver can answer that. The request is still open.
too-early = That did not count, since not all of the request is here yet.
one-call = That can be allowed for one call only. The request is still open.
not-yes-or-no = That is neither yes nor no. The request is still open.
one-line-each = Give one line for each question. The request is still open.
one-number = That question takes one number. The request is still open.
no-such-number = There is no such number. The request is still open.
approved-by = Approved by { $name }: { $what }
approved-for-turn = Approved by { $name }, for the rest of this turn: { $what }
rejected-by = Rejected by { $name }: { $what }
answered-by = Answered by { $name }: { $what }
plan-approved-by = Approved by { $name }. The agent carries out the plan.
plan-rejected-by = Rejected by { $name }. The agent goes on planning.
approved-in-dsh = Approved in DSH: { $what }
rejected-in-dsh = Rejected in DSH: { $what }
answered-in-dsh = Answered in DSH: { $what }
withdrawn = The request was withdrawn: { $what }
expired = Nobody answered within ten minutes.

## Confirming a room

is-room-yours = Is the unencrypted room “{ $name }” yours? Your password alone could have made it, so you count as a guest there. If it is, send "{ $code } yes". If not, send "{ $code } no" and the agent leaves it.
room-confirmed = Confirmed. You are an owner in that room from your next message on.
room-left = The agent leaves that room. If you did not make it, change your password and sign out the sessions that you do not know.
not-stored = That could not be stored. Run dsh-parley doctor, and then send it again.

## Work that goes on after its turn

ended-by-restart = { $kind ->
        [goal] DSH was restarted, which has halted the goal for this. Send !retry to go on.
        [job] DSH was restarted, which has ended the background job for this. Ask the agent to start it again.
       *[other] DSH was restarted before a helper had finished its work for this. Ask the agent to go on.
    }
reported-elsewhere = The background work for this has reported back, while the agent was busy with something else. Ask for the result.
mail-held = The agents have written to each other many times with no word from a person, so mail to { $name } is held. It goes on once a person writes to that conversation, or asks another to write to it.
peer-waits-here = The worker { $name } waits for an approval or an answer in another DSH on this machine{ $folder }.
peer-waits-there = The worker { $name } waits for an approval or an answer in DSH on { $machine }{ $folder }.

## DSH's commands, and !retry

no-conversation = This room has no conversation yet. Send !new first.
lacks-command = This conversation has no command /{ $name }. Its preset or this DSH release lacks it.
needs-browser = /{ $name } works only in the browser.
dsh-command-ran = DSH has run /{ $name }.
dsh-command-failed = /{ $name } did not work. DSH shows why.
command-interrupted = DSH was restarted while it ran /{ $name }, so that may not have finished. It was not run again.
rest-in-dsh = The rest is in DSH.
plan-on = Plan mode is on. The agent plans your next request, and asks you before it acts. !plan off ends that.
plan-off = Plan mode is off.
goal-set = The goal is set, with { $rounds } rounds at most. !stop pauses it.
goal-resumed = The goal goes on.
round-of = round { $round } of { $rounds }
next-time = next { $time }
a-schedule = Schedule
goal-round = { $name }, round { $round }
rounds-over = This was its last round.
goal-reached = The goal is reached.
goal-blocked = The goal is blocked: { $reason } Send !retry to go on.
goal-out-of-rounds = The goal is not reached after its { $rounds } rounds. Send !goal to set it anew.
goal-halted = The goal has halted. Send !retry to go on.
cap-reached = This room has used { $used } of its { $limit } tokens for today. Its work is stopped, and requests wait until midnight. An owner can send !retry to grant as much again.
stopped-at-cap = Stopped at today's cap on tokens. An owner can send !retry to go on.
guests-at-cap = Guests have had their share of tokens for today. Please ask again tomorrow.
waits-for-tokens = Today's tokens are used up. This waits until midnight, or until an owner sends !retry.
tokens-granted = Granted { $tokens } more tokens for today.
status-cap = Cap for today: { $limit }
needs-tokens = today's tokens are used up (!retry)
stalled = { $name } has shown no sign of life for 30 minutes. To end it, send !stop { $name }
turn-stalled = The agent has shown no sign of life for 30 minutes. To end its turn, send { $command }
outage = The agent was out of reach for about { $minutes } minutes. It is catching up now.
nothing-to-retry = There is nothing to go on with.
permission-elsewhere = Permissions are shown and set only in a room where every other member is an owner.
preset-is = The permissions are { $preset }. Send !permission and one of these:
    { $all }
preset-set = The permissions of this conversation are now { $preset }.
preset-not-set = The permissions were not changed.

## !away

away-on = You are away. Each conversation at your desk gets a thread here when it asks or finishes. Send !away off when you are back.
away-off = Welcome back. The desk stays in DSH.
away-ended = !away has ended, since this room may no longer be shown the desk.
away-elsewhere = !away works only in an encrypted room where every other member is an owner.
needs-threads = That needs a room with threads on, approveSends off, and reply set to final or stream.
from-desk = [{ $name }] From your desk, in { $folder }. Reply in this thread to go on.
taken-back = This conversation goes on at the desk. Write here to take it again.

## Tasks

task-started = Started from { $branch }, in a copy without your uncommitted or ignored files. Write here to steer it, and send !diff, !merge or !drop.
task-by-agent = The agent starts a task: { $task }
task-waits = { $count } tasks are running here, so this one waits for its turn.
task-rests = idle, not merged
task-in-thread = A task gets a thread of its own, so send !task outside any thread.
too-many-tasks = This room has 20 tasks that have not ended. Merge or drop one first.
no-such-task = That names no task. Send it in a task's thread, or with a name from !status.
task-busy = That task is still starting, or is already ending.
task-not-stopped = Not all of the task could be stopped, so nothing was changed. Try again.
task-over = The task is over, so the messages that waited for it get no answer.
task-dropped = The task has ended without a merge.
merged = Merged into { $branch } as { $commit }. Nothing was pushed, and the task has ended.
kept-in-branch = Work that is not merged is kept in { $branches }.
kept-in-folder = Its folder has files that no commit holds, and stays: { $folder }
changed-files = { $count ->
        [one] 1 file
       *[other] { $count } files
    } changed, +{ $added } −{ $deleted }
binary = binary
other-repositories = Files in submodules and other repositories are not shown or merged.
unchanged = Nothing has changed since the last commit.
task-unchanged = The task has changed nothing. !drop ends it.
how-to-merge = Send !merge to take exactly this.
merge-again = Nothing is merged yet. Send !merge again to take exactly this.
changed-since = The task changed more before it stopped, so nothing was merged. Send !merge to see that.
diff-too-large = The diff is over 8 MiB, and cannot be shown. A task's work can then only be kept as a branch, by !drop.
diff-not-posted = Not all of the diff could be posted. Send that again.
git-missing = That needs git, which DSH cannot find.
no-repository = That needs a git repository, and the workspace is in none.
no-commit = A task begins from a commit, and the repository has none yet.
detached = A task begins from a branch, and the workspace is on none. Check one out first.
branch-gone = The branch that the task began from no longer exists, so nothing was merged. !drop keeps its work as a branch.
branch-busy = Nothing was merged: the workspace is in the middle of a merge or a rebase, or the branch is checked out in another folder.
conflict = Nothing was merged, since the branch has changed the same places: { $files }. Tell the task to resolve the conflict, and then send !merge again.
in-the-way = Nothing was merged, since your uncommitted changes are in the way: { $files }. Commit or stash them, and send !merge again.
git-says = Git failed, and nothing was changed: { $why }
git-failed = Git failed, and nothing was changed. DSH's terminal shows why.
