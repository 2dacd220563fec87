// A stand-in for the members of GodotSharp that RinksideArena.cs uses. It is not Godot: it has the
// order of a physics frame, process modes, and bodies that move only when the server is told to.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Godot;

public enum PropertyHint { None, Range }

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class ExportAttribute(PropertyHint hint = PropertyHint.None, string hintString = "") : Attribute
{
    public (PropertyHint, string) Hint { get; } = (hint, hintString);
}

public readonly record struct Variant(object Value)
{
    public static implicit operator Variant(Transform2D transform) => new((object)transform);
    public static implicit operator Variant(Transform3D transform) => new((object)transform);
}

public readonly record struct Transform2D(float X);
public readonly record struct Transform3D(float X);
public readonly record struct Rid(Node Body);

public static class Engine
{
    public static int PhysicsTicksPerSecond { get; set; } = 60;
}

public static class GD
{
    public static void PushError(string message) => Console.Error.WriteLine($"ERROR: {message}");
    public static string VarToStr(Variant value) => (string)value.Value;
}

public class Resource(string path, string? metadata)
{
    public string ResourcePath => path;
    public bool HasMeta(string name) => name == "_rinkside" && metadata != null;
    public Variant GetMeta(string name) => new(HasMeta(name) ? metadata! : throw new KeyNotFoundException(name));
}

public class SceneTree
{
    public event Action? PhysicsFrame;

    public bool Paused { get; set; }
    internal List<Node> Nodes { get; } = [];
    internal int? ExitCode { get; private set; }

    public void Quit(int exitCode = 0) => ExitCode = exitCode;

    internal void RunFrame()
    {
        PhysicsFrame?.Invoke();
        foreach (var node in Nodes.Where(node => node.CanProcess())) node._PhysicsProcess(1.0 / Engine.PhysicsTicksPerSecond);
    }
}

/// <summary>Every node is a child of its owner.</summary>
public class Node
{
    SceneTree tree = null!;

    public enum ProcessModeEnum { Inherit, Pausable, WhenPaused, Always, Disabled }

    public event Action? TreeEntered;
    public event Action? TreeExiting;

    public Node? Owner { get; set; }
    public ProcessModeEnum ProcessMode { get; set; }

    public SceneTree GetTree() => tree;
    public bool CanProcess() => ProcessMode != ProcessModeEnum.Disabled && (Owner?.CanProcess() ?? !tree.Paused);
    public virtual void _PhysicsProcess(double delta) { }

    public List<Node> FindChildren(string pattern, string type = "", bool recursive = true, bool owned = true) =>
        tree.Nodes.FindAll(node => node.Owner == this);

    internal void Enter(SceneTree entered)
    {
        (tree = entered).Nodes.Add(this);
        TreeEntered?.Invoke();
    }

    internal void Exit() => TreeExiting?.Invoke();
}

public class PhysicsBody2D : Node
{
    public Transform2D GlobalTransform { get; set; }
    internal Transform2D InServer { get; set; }
    public Rid GetRid() => new(this);
}

public class PhysicsBody3D : Node
{
    public Transform3D GlobalTransform { get; set; }
    internal Transform3D InServer { get; set; }
    public Rid GetRid() => new(this);
}

public class RigidBody2D : PhysicsBody2D;
public class RigidBody3D : PhysicsBody3D;
public class CharacterBody2D : PhysicsBody2D;
public class CharacterBody3D : PhysicsBody3D;

public static class PhysicsServer2D
{
    public enum BodyMode { Static, Kinematic }
    public enum BodyState { Transform }

    public static void BodySetMode(Rid body, BodyMode mode) { }

    public static void BodySetState(Rid body, BodyState state, Variant value) =>
        ((PhysicsBody2D)body.Body).InServer = (Transform2D)value.Value;
}

public static class PhysicsServer3D
{
    public enum BodyMode { Static, Kinematic }
    public enum BodyState { Transform }

    public static void BodySetMode(Rid body, BodyMode mode) { }

    public static void BodySetState(Rid body, BodyState state, Variant value) =>
        ((PhysicsBody3D)body.Body).InServer = (Transform3D)value.Value;
}
