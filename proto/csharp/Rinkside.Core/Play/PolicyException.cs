namespace Rinkside.Play;

/// <summary>A policy's file is damaged or too new, or the policy cannot play as it was asked to.</summary>
public sealed class PolicyException : Exception
{
    public PolicyException(string message) : base(message) { }

    internal static PolicyException Damaged(string source, string fault) =>
        new($"{source} is damaged: {fault}; export it again");
}
