@tool
extends VBoxContainer
## The editor's dock: checks the game, trains a bot, shows it, and puts it into the scene.

const Chart := preload("curve.gd")
const Findings := preload("findings.gd")
const Install := preload("install.gd")
const Job := preload("job.gd")

const PROGRAM_SETTING := "rinkside/program"  # the editor's, as it differs between machines
const RUNS := "res://runs"
const BOTS := "res://bots"
const DEFAULTS := "Default settings"

var _experiment := OptionButton.new()
var _changes := LineEdit.new()
var _buttons: Dictionary[String, Button] = {}
var _status := Label.new()
var _progress := ProgressBar.new()
var _curve := Chart.new()
var _findings := Findings.new()
var _job := Job.new()
var _watch_job := Job.new()
var _command := ""  # that the job runs, or ran last
var _new_run := ""
var _has_answered := false


func _init() -> void:
	name = "Rinkside"
	_experiment.tooltip_text = "The experiment: a YAML file beside project.godot."
	_experiment.fit_to_longest_item = false
	_experiment.get_popup().about_to_popup.connect(_list_experiments)
	_changes.placeholder_text = "Changes, as stop.seconds=600"
	_status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_progress.max_value = 1
	_progress.step = 0.001
	var row := HFlowContainer.new()
	_add_button(row, "Check", "Play at random, and name what would spoil training.", _check)
	_add_button(row, "Train", "Start a new run.", _train)
	_add_button(row, "Stop", "End the run and save it.", _stop)
	_add_button(row, "Watch", "Show the run's newest policy in the game.", _watch)
	_add_button(row, "Use in Scene", "Export the policy, and give it to the scene's bot.", _export)
	for node: Node in [_experiment, _changes, row, _progress, _status, _curve, _findings]:
		add_child(node)
	for job: Job in [_job, _watch_job]:
		add_child(job)
		job.text.connect(_on_text)
	_job.event.connect(_on_event)
	_job.ended.connect(_on_ended)
	_watch_job.ended.connect(_update_buttons.unbind(1))


func _ready() -> void:
	_list_experiments()
	_update_buttons()


func shut_down() -> void:
	_stop()
	_watch_job.kill()


func _add_button(row: Container, words: String, tip: String, action: Callable) -> void:
	var button := Button.new()
	button.text = words
	button.tooltip_text = tip
	button.size_flags_horizontal = SIZE_EXPAND_FILL
	button.pressed.connect(action)
	row.add_child(button)
	_buttons[words] = button


func _list_experiments() -> void:
	var chosen := _experiment.text
	_experiment.clear()
	for file in DirAccess.get_files_at("res://"):
		if file.get_extension() in ["yaml", "yml"]:
			_experiment.add_item(file)
	_experiment.add_item(DEFAULTS)
	for at in _experiment.item_count:
		if _experiment.get_item_text(at) == chosen:
			_experiment.select(at)


func _check() -> void:
	_start("check", _game_words() + ["--json"], "Playing at random…")


func _train() -> void:
	DirAccess.make_dir_recursive_absolute(RUNS)
	FileAccess.open(RUNS.path_join(".gdignore"), FileAccess.WRITE)
	var now := Time.get_datetime_string_from_system().replace(":", "").replace("T", "-")
	_new_run = ProjectSettings.globalize_path(RUNS.path_join(now))
	_curve.clear()
	_progress.value = 0
	var words := _game_words().filter(func(word: String) -> bool: return not word.begins_with("--allow="))
	_start("train", words + ["--stream", "--out", _new_run], "Starting…")


func _stop() -> void:
	if _command == "train":
		_job.ask_to_stop()
	else:
		_job.kill()


func _watch() -> void:
	_watch_job.run(_program(), ["watch", _run(), "--live"])
	_update_buttons()


func _export() -> void:
	if Install.edited_arena():
		_start("export", [_run(), "--godot", ProjectSettings.globalize_path(_bot_file())], "Exporting…")
	else:
		_findings.say("open the scene that holds your RinksideArena.", "No arena", "fault")


func _start(command: String, words: Array, status: String) -> void:
	if command != "export":
		EditorInterface.save_all_scenes()
		_findings.clear()
	_findings.scroll_following = command != "check"
	_command = command
	_has_answered = false
	_status.text = status
	_job.run(_program(), [command] + words)
	_update_buttons()


func _on_event(fields: Dictionary) -> void:
	_has_answered = true
	if "message" in fields:
		_findings.say(fields.message)
	elif "charts" in fields:
		_remember(fields.steps)
		_status.text = fields.status
		_progress.value = fields.done
		if "results/return" in fields.charts:
			_curve.add(fields.steps, fields.charts["results/return"])
		_update_buttons()
	elif "faults" in fields:
		_findings.show_check(fields)
		_status.text = "No faults found." if fields.ok else "Fix these before training."
	elif "policy" in fields:
		_remember(fields.steps)
		_findings.show_ending(fields)
		_status.text = "Saved after %d steps." % fields.steps


## A run replaces the last one only once it has learned something.
func _remember(steps: int) -> void:
	if steps and _run() != _new_run:
		EditorInterface.get_editor_settings().set_project_metadata("rinkside", "run", _new_run)


func _on_text(line: String) -> void:
	if line.begins_with("rinkside: "):
		_has_answered = true
		_findings.say(line.trim_prefix("rinkside: "), "Error", "fault")
	else:
		_findings.say(line)


func _on_ended(status: int) -> void:
	if _status.text.ends_with("…"):
		_status.text = ""
	if status not in [0, Job.INTERRUPTED] and not _has_answered:
		var hint := "could not run '%s'. Name it under Editor Settings > Rinkside > Program."
		_findings.say(hint % _program(), "Error", "fault")
	elif _command == "export" and status == 0 and Install.edited_arena():
		Install.install(Install.edited_arena(), _bot_file())
		_status.text = "The bot is in the scene."
	_update_buttons()


func _update_buttons() -> void:
	var is_busy := _job.is_running()
	var has_policy := _run() and FileAccess.file_exists(_run().path_join("policy.safetensors"))
	var is_training := is_busy and _command == "train" and _run() == _new_run
	_buttons.Check.disabled = is_busy
	_buttons.Train.disabled = is_busy
	_buttons.Stop.disabled = not is_busy
	_buttons.Watch.disabled = _watch_job.is_running() or not (has_policy or is_training)
	_buttons["Use in Scene"].disabled = is_busy or not has_policy


func _game_words() -> Array:
	var project := ProjectSettings.globalize_path("res://")
	var first := project.path_join(_experiment.text)
	if _experiment.text == DEFAULTS:
		first = "godot=" + JSON.stringify(project)
	return [first] + Array(_changes.text.split(" ", false))


func _bot_file() -> String:
	return BOTS.path_join(_run().get_file() + ".tres")


static func _run() -> String:
	return EditorInterface.get_editor_settings().get_project_metadata("rinkside", "run", "")


static func _program() -> String:
	return EditorInterface.get_editor_settings().get_setting(PROGRAM_SETTING)
