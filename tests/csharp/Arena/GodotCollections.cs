// The stand-in's part of a second namespace; see GodotStandIn.cs.
namespace Godot.Collections;

public class Dictionary<TKey, TValue> : System.Collections.Generic.Dictionary<TKey, TValue> where TKey : notnull;
