namespace Rinkside;

/// <summary>The link's version, sizes and deadlines. docs/link.md states each one.</summary>
static class Limits
{
    public const uint Version = 1;
    public const uint FirstGameChannel = 8;
    public const int MaxMatches = 16_384;
    public const int MaxClients = 16;
    public const int MaxWholeNumber = (1 << 24) - 1;

    public const int NetworkDatagramBytes = 1_200;
    public const int LoopbackDatagramBytes = 64_000;
    public const int PartHeaderBytes = 64;
    public const int WindowBytes = 64_000;
    public const ulong MaxUpdate = 1UL << 53;
    public const int MaxParts = 65_536;
    public const int MaxReceiptParts = 128;
    public const int MaxTries = 200;
    public const int MaxReasonLength = 250;

    public const double FirstProbeSeconds = 0.002;
    public const double LastProbeSeconds = 0.25;
    public const double HeartbeatSeconds = 0.5;
    public const double SilenceSeconds = 5;
    public const double CookieSeconds = 10;
}
