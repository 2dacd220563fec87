@tool
extends RichTextLabel
## Lists what the commands report. None of it is read as markup.

const COLOURS := {ok = &"success_color", warning = &"warning_color", fault = &"error_color"}


func _init() -> void:
	size_flags_vertical = SIZE_EXPAND_FILL
	custom_minimum_size.y = 80
	selection_enabled = true


func say(words: String, heading := "", level := "ok") -> void:
	if heading:
		push_color(get_theme_color(COLOURS[level], &"Editor"))
		add_text(heading + ": ")
		pop()
	add_text(words + "\n")


## What `check --json` prints, with the worst first.
func show_check(report: Dictionary) -> void:
	clear()
	for level: String in ["fault", "warning", "ok"]:
		for finding: Dictionary in report.findings:
			if finding.level == level:
				say(finding.message, finding.check, level)


## What `train --json` prints.
func show_ending(ending: Dictionary) -> void:
	var exam: Variant = ending.exam
	if exam:
		var wins := ", %d won" % exam.wins if exam.wins or exam.losses else ""
		var mean := String.num(exam.mean_return, 2)
		say("mean return %s in %d matches%s." % [mean, exam.matches, wins], "Exam")
	elif ending.exam_error:
		say(ending.exam_error, "Exam", "fault")
	for finding: String in ending.findings:
		say(finding, "Finding", "warning")
